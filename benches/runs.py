"""Starts processes as a user does, and tells what each has cost."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from commands import executable

NO_GATE = ("--set", "cobol.run_rules=false")
# With 1 a gate has failed, or `cobc` has refused a program. With 97 it has found too many errors in one.
DONE = 0, 1, 97
MEMORY_UNIT = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Cost:
    wall: float
    user: float
    system: float
    peak_bytes: int

    @property
    def cpu(self) -> float:
        return self.user + self.system


class Process:
    def __init__(self, *command: object) -> None:
        self.said = tempfile.TemporaryFile()  # noqa: SIM115
        self.start = time.perf_counter()
        self.child = subprocess.Popen(list(map(str, command)), stdout=self.said, stderr=self.said)

    def cost(self) -> Cost:
        _, status, usage = os.wait4(self.child.pid, 0)
        wall = time.perf_counter() - self.start
        self.child.returncode = os.waitstatus_to_exitcode(status)
        with self.said:
            if self.child.returncode not in DONE:
                self.said.seek(0)
                sys.exit(f"{self.child.args!r} ended with {self.child.returncode}:\n{self.said.read().decode()}")
        return Cost(wall, usage.ru_utime, usage.ru_stime, usage.ru_maxrss * MEMORY_UNIT)


def extract(source: Path, out: Path, *flags: object, binary: object = None) -> Process:
    return Process(binary or executable("bin", "shallflow"), "extract", source, "--out", out, *flags)


def generate(folder: Path, lines: int, shape: str = "typical") -> Path:
    Process(executable("bin", "shallflow"), "bench", "--shape", shape, "--lines", lines, "--generate", folder).cost()
    return folder


def artifacts(out: Path) -> list[Path]:
    """Without what is kept for the next run."""
    return [path for path in out.rglob("*") if path.is_file() and ".shallflow" not in path.relative_to(out).parts]


def size(paths: list[Path]) -> int:
    return sum(path.stat().st_size for path in paths)


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def head(*titles: str) -> None:
    row(*titles)
    row("---", *["---:"] * (len(titles) - 1))


def megabytes(count: float) -> str:
    return f"{count / 1e6:,.0f}"
