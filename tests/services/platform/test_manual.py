"""The manual's commands that need the services. The fixture has run `scripts/services start` already."""

from __future__ import annotations

import shlex

from harness import ROOT, Platform, Scope, wait_for


def commands(page: str) -> list[list[str]]:
    lines = (ROOT / "docs" / page).read_text().splitlines()
    words = [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("shallflow ")]
    return [[str(ROOT / word) if word.startswith("examples/") else word for word in line] for line in words]


def test_the_workers_page_leads_to_a_ready_project(platform: Platform) -> None:
    ingest, worker = commands("worker.md")
    summary = platform.command(*ingest)
    assert worker[0] == "worker"
    platform.worker(*worker[1:])
    scope = Scope(summary["project_id"], summary["repo_fingerprint"])
    wait_for(lambda: platform.status(scope) == "rag_ready", "the task")
    platform.assert_ready(scope)


def test_the_indexs_page_fills_the_database(platform: Platform) -> None:
    (index,) = commands("code-index.md")
    platform.command(*index)
    assert platform.cypher("MATCH (file:File {repository: 'bank', name: 'INTCALC.cbl'}) RETURN file")
