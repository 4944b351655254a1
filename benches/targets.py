"""Measures the targets of docs/performance.md, with default settings.

    python benches/targets.py edit | watch | cluster [--lines N]
    python benches/targets.py cobc NIST
    python benches/targets.py release BINARY [--lines N]
    python benches/targets.py shapes [SHAPE ...] [--share 0.1]

Each prints a Markdown table. A ratio compares runs made one after the other, on one estate, under TMPDIR.
"""

import argparse
import filecmp
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import astuple
from pathlib import Path

from commands import executable
from runs import NO_GATE, Cost, Process, artifacts, extract, generate, head, megabytes, row, size

HARD_SHAPES = {
    "chain": 1_200_000,
    "cycle": 600_000,
    "monolith": 200_000,
    "ports": 200_000,
    "similar": 300_000,
    "cases": 20_000,
    "exits": 40_000,
    "dispatch": 60_000,
}
COSTS = ("Wall seconds", "User seconds", "System seconds", "Peak MB")
EDITS = 3
SHORT_RUNS = 5
# Each generated program has a rule with a limit of this form.
LIMIT = re.compile(r"(?<=> )7\d{6}\b")


def show(name: str, cost: Cost, *more: object) -> Cost:
    row(name, f"{cost.wall:.2f}", f"{cost.user:.2f}", f"{cost.system:.2f}", megabytes(cost.peak_bytes), *more)
    return cost


def median(costs: list[Cost]) -> Cost:
    return sorted(costs, key=lambda cost: cost.wall)[len(costs) // 2]


def fresh(source: Path, *flags: object, binary: Path | None = None) -> tuple[Cost, int]:
    """With the size of the artifacts."""
    with tempfile.TemporaryDirectory() as out:
        return extract(source, Path(out), *flags, binary=binary).cost(), size(artifacts(Path(out)))


def edit_paragraph(source: Path, turn: int) -> None:
    """Raises one limit, in a program of about the median size."""
    programs = sorted(source.glob("*/cbl/*"), key=lambda path: (path.stat().st_size, path))
    program = programs[(len(programs) // 2 + turn) % len(programs)]
    text, count = LIMIT.subn(lambda limit: str(int(limit[0]) + 500_000), program.read_text(), count=1)
    if not count:
        sys.exit(f"{program} has no limit to edit")
    program.write_text(text)


def new_process(scratch: Path, lines: int) -> None:
    source, out, edited = generate(scratch / "estate", lines), scratch / "out", []
    head(f"{lines:,} lines", *COSTS)
    show("A fresh run without Gate 2", fresh(source, *NO_GATE)[0])
    first = show("A fresh run", extract(source, out).cost())
    for turn in range(EDITS):
        edit_paragraph(source, turn)
        edited.append(extract(source, out).cost())
        if "1 changed" not in (out / "requirements-diff.md").read_text():
            sys.exit("the edit did not change one requirement")
    again = show("A new process after an edit", median(edited))
    user, wall = first.user / again.user, first.wall / again.wall
    print(f"\nOf a fresh run: 1/{user:.1f} of the user time, and 1/{wall:.1f} of the wall time.")


class Checksums:
    """Tells which artifacts have new content. One that is written again as it was does not count."""

    def __init__(self, out: Path) -> None:
        self.out = out
        self.known: dict[Path, tuple[int, int]] = {}

    def changed(self) -> list[Path]:
        found = []
        for path in artifacts(self.out):
            stamp, (known_stamp, known) = path.stat().st_mtime_ns, self.known.get(path, (None, None))
            if stamp != known_stamp:
                checksum = 0
                with path.open("rb") as file:
                    while block := file.read(1 << 20):
                        checksum = zlib.crc32(block, checksum)
                self.known[path] = stamp, checksum
                found += [path] * (checksum != known)
        return found


def seconds_to_copy(paths: list[Path]) -> float:
    """Flushed to disk, as a publication is."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        for index, path in enumerate(paths):
            with open(shutil.copyfile(path, f"{folder}/{index}"), "rb") as copy:
                os.fsync(copy.fileno())
        return time.perf_counter() - start


def watch(scratch: Path, lines: int) -> None:
    source, checksums = generate(scratch / "estate", lines), Checksums(scratch / "out")
    command = [executable("bin", "shallflow"), "watch", str(source), "--out", str(checksums.out)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as watching, ExitStack() as end:
        end.callback(watching.kill)

        def wait_for(words: str) -> None:
            if not any(line.startswith(words) for line in watching.stderr or ()):
                sys.exit(f"`watch` ended before it said {words!r}")

        wait_for("Watching")
        checksums.changed()
        head(f"{lines:,} lines", "Seconds until published", "Files changed", "Their MB", "Seconds to copy", "Ratio")
        for turn in range(EDITS):
            os.sync()
            edit_paragraph(source, turn)
            start = time.perf_counter()
            wait_for("Since the last run")
            seconds, changed = time.perf_counter() - start, checksums.changed()
            copying = seconds_to_copy(changed)
            figures = len(changed), megabytes(size(changed)), f"{copying:.2f}", f"{seconds / copying:.1f}"
            row(f"Edit {turn + 1}", f"{seconds:.2f}", *figures)


def compile_each(programs: list[Path]) -> Cost:
    """Given them all at once, `cobc` would stop at the first that has many errors."""
    costs = [Process("cobc", "-fsyntax-only", program).cost() for program in programs]
    wall, user, system, peak_bytes = zip(*map(astuple, costs), strict=True)
    return Cost(sum(wall), sum(user), sum(system), max(peak_bytes))


def against_cobc(scratch: Path, nist: Path) -> None:
    programs = [Path(shutil.copy(path, scratch)) for path in sorted(nist.glob("NC*.CBL"))]
    if not programs:
        sys.exit(f"{nist} has no NC*.CBL")
    commands: dict[str, Callable[[], Cost]] = {
        "`cobc -fsyntax-only`": lambda: compile_each(programs),
        "`extract --workers 2`": lambda: fresh(scratch, "--workers", 2)[0],
        "The same without Gate 2": lambda: fresh(scratch, "--workers", 2, *NO_GATE)[0],
    }
    rounds = [[run() for run in commands.values()] for _ in range(SHORT_RUNS)]
    costs = [median(list(runs)) for runs in zip(*rounds, strict=True)]
    head(f"{len(programs)} programs", *COSTS, "Times as fast")
    for name, cost in zip(commands, costs, strict=True):
        show(name, cost, f"{costs[0].wall / cost.wall:.2f}")


def against_release(scratch: Path, lines: int, binary: Path) -> None:
    source, runs = generate(scratch / "estate", lines), []
    head(f"{lines:,} lines", *COSTS, "Artifacts, MB")
    for name, which in [("The release", binary), ("This build", None)]:
        cost, output = fresh(source, binary=which)
        runs.append(show(name, cost, megabytes(output)))
    old, new = runs
    print(
        f"\nOf the release: {new.wall / old.wall:.2f} of the wall time, {new.cpu / old.cpu:.2f} of the CPU time,"
        f" {new.peak_bytes / old.peak_bytes:.2f} of the memory."
    )


def cluster(scratch: Path, lines: int) -> None:
    source, hosts = generate(scratch / "estate", lines), scratch / "hosts.txt"
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        hosts.write_text("".join(f"127.0.0.1:{free.getsockname()[1]}\n" for free in (one, other)))
    head(f"{lines:,} lines", *COSTS, "Share of CPU time", "Share of memory")
    alone = show("One process", extract(source, scratch / "alone", "--workers", 1).cost(), "", "")
    flags = "--workers", 1, "--processes", 2, "--hostfile", hosts, "--process"
    paths = source, scratch / "absent"
    for index, process in enumerate([extract(path, scratch / "out", *flags, at) for at, path in enumerate(paths)]):
        cost = process.cost()
        show(
            f"Process {index} of two", cost, f"{cost.cpu / alone.cpu:.0%}", f"{cost.peak_bytes / alone.peak_bytes:.0%}"
        )
    if not filecmp.cmp(scratch / "alone/validation.json", scratch / "out/validation.json", shallow=False):
        sys.exit("the two processes gave another result than the one")


def shapes(names: list[str], share: float) -> None:
    def measure(shape: str, lines: int) -> tuple[Cost, int]:
        with tempfile.TemporaryDirectory() as folder:
            return fresh(generate(Path(folder), lines, shape))

    head("Shape", "Lines", "CPU seconds", "Peak MB", "Artifacts, MB", "Time against a tenth", "Memory", "Artifacts")
    for shape in names or HARD_SHAPES:
        lines = int(HARD_SHAPES[shape] * share)
        (small, small_output), (full, output) = measure(shape, lines // 10), measure(shape, lines)
        ratios = full.cpu / small.cpu, full.peak_bytes / small.peak_bytes, output / small_output
        costs = f"{full.cpu:.1f}", megabytes(full.peak_bytes), megabytes(output)
        row(f"`{shape}`", f"{lines:,}", *costs, *(f"{ratio:.1f}" for ratio in ratios))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    targets = parser.add_subparsers(dest="target", required=True)
    for name, lines in [("edit", 1_000_000), ("watch", 3_000_000), ("cluster", 1_000_000), ("release", 10_000_000)]:
        targets.add_parser(name).add_argument("--lines", type=int, default=lines)
    targets.choices["release"].add_argument("binary", type=Path, help="an optimised build of an earlier release")
    targets.add_parser("cobc").add_argument("nist", type=Path, help="the folder of NIST's COBOL-85 test programs")
    targets.add_parser("shapes").add_argument("shapes", nargs="*", help=", ".join(HARD_SHAPES))
    targets.choices["shapes"].add_argument("--share", type=float, default=1, help="of each shape's full size")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        match arguments.target:
            case "edit":
                new_process(scratch, arguments.lines)
            case "watch":
                watch(scratch, arguments.lines)
            case "cluster":
                cluster(scratch, arguments.lines)
            case "release":
                against_release(scratch, arguments.lines, arguments.binary.resolve())
            case "cobc":
                against_cobc(scratch, arguments.nist)
            case _:
                if unknown := set(arguments.shapes) - set(HARD_SHAPES):
                    parser.error(f"no such shape: {min(unknown)}")
                shapes(arguments.shapes, arguments.share)


if __name__ == "__main__":
    main()
