"""What a client sees of the worker. Run as a script by scripts/record_release.py, it records a release's."""

from __future__ import annotations

import json
import os
import sys
import tempfile
import urllib.error
import uuid
from pathlib import Path
from typing import Any

from harness import PATIENCE, TASK, Platform, Scope, Services

PROJECT = "7c9d1f52-0b6e-4c1a-8a35-2e4f6b8d0a13"
DEPENDENCIES = ("postgres", "neo4j", "redis", "blob-storage", "celery")
ROUTES = ("/health", "/health/ready", "/version", *(f"/health/{name}" for name in DEPENDENCIES))
INDEX = {"entry_points": ["RETURNS", "NOWHERE"], "endpoints": ["NOWHERE"], "symbol_map": {"patron": "reader"}}


def extract_with_model(platform: Platform, release: Path, *flags: str) -> Scope:
    scope = platform.ingest(release / "estate", PROJECT)
    worker = platform.worker(*flags, "--set=extractor=llm", "--set=llm.model=writer")
    platform.finish(scope)
    worker.process.terminate()
    assert worker.process.wait(PATIENCE) == 0
    return scope


def outputs(platform: Platform, release: Path) -> dict[str, Any]:
    """Each JSON document that the platform's commands, routes, task and channel give."""
    estate, project = release / "estate", str(uuid.uuid4())
    seen = {"index": platform.command("index", estate, "--repository", project)}
    scope = platform.ingest(estate, project)
    platform.sql("UPDATE project_repo_indexes SET repo_index_json = %s::jsonb", json.dumps(INDEX))
    worker = platform.worker("-Q", "library", "-c", "2")
    seen["result"] = platform.celery.send_task(TASK, list(scope), queue="library").get(PATIENCE)
    seen["progress"], *_, seen["completion"] = platform.events(scope)
    metadata = platform.artifact(scope, "run-metadata.json")
    seen["run-metadata.json"] = {key: metadata[key] for key in ("run_id", "graph", "repo_index")}
    seen["log"] = worker.wait_for_line("the task succeeded")
    seen["ingest"] = platform.command("ingest", estate, "--project-id", project, "--enqueue", "-Q", "library")
    platform.celery.AsyncResult(seen["ingest"]["task_id"]).get(PATIENCE)
    seen |= {route: worker.get(route) for route in ROUTES}

    empty = Scope(project, "no-such-fingerprint")
    degraded = platform.worker(NEO4J_DATABASE="absent")
    seen["/health, degraded"] = degraded.get("/health")
    for route in ("/health/ready", "/health/absent"):
        try:
            seen[f"{route}, refused"] = degraded.get(route)
        except urllib.error.HTTPError as refusal:
            seen[f"{route}, refused"] = {str(refusal.code): True}
    platform.celery.send_task(TASK, list(empty), queue="library").get(PATIENCE, propagate=False)
    seen["failure"] = platform.events(empty)[-1]
    return seen


def record(release: Path, model_url: str) -> None:
    (release / "worker").mkdir()
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o711)
        kept = os.environ.get("SHALLFLOW_TEST_SERVICES")
        services = Services(Path(kept or folder))
        try:
            platform = Platform(services, Path(folder))
            try:
                extract_with_model(platform, release, f"--set=llm.base_url={model_url}")
                keys = sorted(platform.redis.keys("shallflow:*:answer:*"))
                answers = {key.decode(): platform.redis.get(key).decode() for key in keys}
                for name, content in {"answers": answers, "outputs": outputs(platform, release)}.items():
                    (release / f"worker/{name}.json").write_text(json.dumps(content, indent=2) + "\n")
            finally:
                platform.close()
        finally:
            if not kept:
                services.run("remove")


if __name__ == "__main__":
    record(Path(sys.argv[1]), sys.argv[2])
