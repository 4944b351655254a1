"""SIGKILL at seeded moments of each command. SHALLFLOW_TEST_KILLS sets their number, of which each gets a quarter."""

from __future__ import annotations

import hashlib
import json
import os
import random
import signal
import subprocess
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from harness import CONTAINER, ESTATE, PATIENCE, Platform, Scope, leaves, wait_for

KILLS = int(os.environ.get("SHALLFLOW_TEST_KILLS", "16")) // 4
SEED = os.environ.get("SHALLFLOW_TEST_SEED", "1")
RATES = ("4.25", "4.75")
SPLIT = "--set=report.max_markdown_bytes=1000"
USERS_FILES = ("notes.md", "requirements/note.md", "report/logo.txt", "report/data/export-2026010112000000.csv")
SWITCHED = ("validation.json", "requirements.md", "summary.md", "report/index.html")


def moments(name: str, length: float) -> Iterator[float]:
    """One in each equal part of the run, so that a few kills also reach its end."""
    generator = random.Random(f"{SEED} {name}")
    parts = generator.sample(range(KILLS), KILLS)
    return (length * (part + generator.random()) / KILLS for part in parts)


def timed(work: Callable[[], object]) -> float:
    start = time.monotonic()
    work()
    return time.monotonic() - start


def kill(process: subprocess.Popen[bytes], after: float) -> bool:
    """Whether it was still running."""
    time.sleep(after)
    process.kill()
    return process.wait() == -signal.SIGKILL


def set_rate(source: Path, rate: str) -> None:
    text = (ESTATE / "cbl/INTCALC.cbl").read_text().replace("MOVE 4.25 TO", f"MOVE {rate} TO")
    (source.parent / "edited").write_text(text)
    (source.parent / "edited").replace(source / "cbl/INTCALC.cbl")


class Folder:
    """An output folder with files of the user's in it, and the two runs that it may hold."""

    def __init__(self, platform: Platform) -> None:
        self.platform, self.source, self.out = platform, platform.estate(), platform.folder / "out"
        self.flags = [self.source, "--out", self.out, SPLIT]
        self.extract()
        for name in USERS_FILES:
            (self.out / name).write_text(name)
        self.runs = {}
        for rate in reversed(RATES):
            set_rate(self.source, rate)
            self.length = timed(self.extract)
            self.runs[rate] = self.state()
        assert self.runs[RATES[0]] != self.runs[RATES[1]]

    def extract(self) -> None:
        self.platform.command("extract", *self.flags)

    def state(self) -> dict[str, Any]:
        pages = [str(path.relative_to(self.out)) for path in self.out.glob("requirements/*.md") if path.exists()]
        state = {name: hashlib.sha256((self.out / name).read_bytes()).digest() for name in (*SWITCHED, *pages)}
        metadata = json.loads((self.out / "run-metadata.json").read_text())
        return {**state, "metadata": (metadata["repo_fingerprint"], metadata["documents"])}

    def changes(self) -> int:
        return len(json.loads((self.out / "requirements-diff.json").read_text())["changed"])

    def edit(self) -> str:
        rate = RATES[self.state() == self.runs[RATES[0]]]
        set_rate(self.source, rate)
        return rate

    def check(self, rate: str) -> str:
        """After a kill: one whole run and the user's files. Then the next run, and the change is told once."""
        assert self.state() in self.runs.values()
        is_new = self.state() == self.runs[rate]
        assert not is_new or self.changes() > 0
        data = {path: path.read_bytes() for path in self.out.glob("report/data/*.js")}
        self.extract()
        assert self.state() == self.runs[rate] and (self.changes() == 0) == is_new
        assert not is_new or all(data[path] == path.read_bytes() for path in self.out.glob("report/data/*.js"))
        assert all((self.out / name).read_text() == name for name in USERS_FILES)
        assert not any(path.is_symlink() for path in self.out.rglob("*"))
        return "the new run" if is_new else "the earlier run"


def test_extract(platform: Platform) -> None:
    folder, seen = Folder(platform), Counter[str]()
    for moment in moments("extract", folder.length):
        # A run that ends before its kill does not count, and the next kill comes sooner.
        for delay in (moment * 0.9**tries for tries in range(99)):
            rate = folder.edit()
            was_running = kill(platform.start("extract", *folder.flags), delay)
            outcome = folder.check(rate)
            if was_running:
                break
        seen[outcome] += 1
    print("kills of extract left", seen)


def test_watch(platform: Platform) -> None:
    folder, seen = Folder(platform), Counter[str]()
    metadata = folder.out / "run-metadata.json"

    def published_after(step: Callable[[], object]) -> None:
        before = metadata.read_bytes()
        step()
        wait_for(lambda: metadata.read_bytes() != before, "a publication")

    watches: list[subprocess.Popen[bytes]] = []

    def start() -> None:
        watches.append(platform.start("watch", *folder.flags))

    try:
        published_after(start)
        length = timed(lambda: published_after(folder.edit))
        kill(watches[-1], 0)
        for moment in moments("watch", 1.2 * length):
            published_after(start)
            rate = folder.edit()
            assert kill(watches[-1], moment)
            seen[folder.check(rate)] += 1
    finally:
        for watch in watches:
            kill(watch, 0)
    print("kills of watch left", seen)


class Whole(NamedTuple):
    fingerprint: str
    leaves: list[Any]
    names: int


def whole_run(platform: Platform, scope: Scope) -> Whole:
    names = platform.blobs.get_container_client(CONTAINER).list_blob_names(name_starts_with="/".join([*scope, ""]))
    return Whole(scope.repo_fingerprint, leaves(platform.artifact(scope, "validation.json")), len(list(names)))


def test_ingest(platform: Platform) -> None:
    platform.worker()
    platform.finish(scope := platform.ingest())
    whole, seen = whole_run(platform, scope), Counter[str]()
    flags = [ESTATE, "--set=worker.page_size=20", "--project-id"]
    length = min(timed(lambda: platform.command("ingest", *flags, uuid.uuid4())) for _ in range(2))
    for moment in moments("ingest", length):
        for delay in (moment * 0.9**tries for tries in range(99)):
            scope = Scope(str(uuid.uuid4()), whole.fingerprint)
            platform.sql("INSERT INTO projects (id, status) VALUES (%s, 'active')", scope.project_id)
            if kill(platform.start("ingest", *flags, scope.project_id), delay):
                break
        result = platform.send(scope).get(PATIENCE, propagate=False)
        if isinstance(result, LookupError):
            assert (platform.status(scope), platform.artifacts(scope)) == ("rag_failed", {})
            seen["a partial graph" if "is not whole" in str(result) else "no graph"] += 1
            platform.finish(platform.ingest(project_id=scope.project_id))
        else:
            seen["a whole graph"] += 1
        assert platform.status(scope) == "rag_ready" and whole_run(platform, scope) == whole
    print("kills of ingest left", seen)


def test_worker(platform: Platform) -> None:
    source, temporary, seen = platform.estate(), platform.folder / "tmp", Counter[str]()
    temporary.mkdir()
    scopes = [platform.ingest(source)]
    set_rate(source, RATES[1])
    scopes.append(platform.ingest(source, scopes[0].project_id))
    container, wholes = platform.blobs.get_container_client(CONTAINER), {}

    def start() -> subprocess.Popen[bytes]:
        return platform.worker("--set=worker.visibility_timeout_seconds=2", TMPDIR=str(temporary)).process

    for scope in scopes:
        worker = start()
        length = timed(lambda scope=scope: platform.finish(scope))
        wholes[scope] = whole_run(platform, scope)
        platform.wait_until_drained()
        kill(worker, 0)
    for number, moment in enumerate(moments("worker", length)):
        scope, worker = scopes[number % 2], start()
        sent = platform.send(scope)
        assert kill(worker, moment) and not any(temporary.iterdir())
        blobs = list(container.list_blobs("/".join([*scope, ""]), include=["metadata"]))
        is_sealed = any(blob.name.endswith("run-metadata.json") for blob in blobs)
        status = platform.status(scope)
        assert status == "rag_processing" or (status == "rag_ready" and is_sealed)
        if is_sealed:
            assert len({blob.metadata["run_id"] for blob in blobs}) == 1 and whole_run(platform, scope) == wholes[scope]
        seen[f"{status}, {'sealed' if is_sealed else 'unsealed'}"] += 1
        worker = start()
        assert sent.get(PATIENCE)["status"] == "completed"
        platform.wait_until_drained()
        assert platform.status(scope) == "rag_ready" and whole_run(platform, scope) == wholes[scope]
        kill(worker, 0)
    print("kills of the worker left", seen)
