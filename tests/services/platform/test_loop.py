"""From `ingest`, through a stock Celery client, to the blobs."""

from __future__ import annotations

import json
import os
import posixpath
import re
import uuid
from collections.abc import Iterable
from datetime import datetime, timedelta, timezone
from pathlib import Path
from urllib.parse import unquote

from azure.storage.blob import generate_container_sas
from harness import ARTIFACTS, CONTAINER, ESTATE, PATIENCE, Platform, Scope, leaves, replace_in

NODES = "MATCH (n:__CodeNode__ {project_id: $project_id, repo_fingerprint: $repo_fingerprint}) RETURN n"
STEPS = ["analyzing_prompt", "retrieving_context", "drafting_requirements", "evaluating", "completed"]


def test_the_blobs_hold_what_extract_gives_with_the_platforms_ids(platform: Platform) -> None:
    """Set SHALLFLOW_TEST_ESTATE to try another folder, such as CardDemo's."""
    folder = Path(os.environ.get("SHALLFLOW_TEST_ESTATE", ESTATE))
    scope = platform.ingest(folder)
    platform.worker("--set=worker.page_size=7")
    platform.finish(scope)
    platform.assert_ready(scope)
    validation, local = platform.artifact(scope, "validation.json"), platform.extract(folder)
    assert len(leaves(local)) > 20
    assert leaves(validation) == leaves(local)
    assert validation["entry_points"] == local["entry_points"]
    nodes = {row["n"]["node_id"]: row["n"] for row in platform.cypher(NODES, **scope._asdict())}
    for place in (place for leaf in validation["requirements"] for place in leaf["evidence"]):
        node = nodes[place["node_id"]]
        assert (node["file_path"], node["snippet_hash"]) == (place["file_path"], place["snippet_hash"])
        assert node["start_line"] <= place["start_line"] <= place["end_line"] <= node["end_line"]
    assert {node for unit in validation["units"] for node in unit["nodes"]} <= nodes.keys()


def test_the_client_sees_progress_a_completion_and_the_result(platform: Platform) -> None:
    scope = platform.ingest()
    worker, sent = platform.worker(), platform.send(scope)
    result = sent.get(timeout=PATIENCE)
    events = platform.events(scope)
    assert list(dict.fromkeys(event["status"] for event in events)) == STEPS
    assert len(events) == len({event["message_id"] for event in events}) < 100
    for event in events:
        assert (event["message_type"], event["prompt_id"]) == ("ai_requirements_progress", sent.id)
        assert event["thought_summary"] and event["timestamp"] and None not in event.values()
    assert result.items() <= events[-1].items()
    assert (result["status"], result["repo_fingerprint"]) == ("completed", scope.repo_fingerprint)
    assert result["artifacts"] == {name: "/".join([*scope, name]) for name in ARTIFACTS}
    metadata = platform.artifact(scope, "run-metadata.json")
    assert (metadata["project_id"], metadata["repo_fingerprint"]) == scope
    assert result["metrics"]["coverage"] == metadata["coverage"] >= 0.9
    assert platform.sql("SELECT processed_pct, updated_at IS NOT NULL FROM projects") == [(100, True)]
    assert len(platform.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")) == 2
    assert worker.wait_for_line("the task succeeded")["span"] == {"name": "task", "task_id": sent.id, **scope._asdict()}


def test_every_link_of_the_document_leads_to_a_blob_and_stale_blobs_go(platform: Platform) -> None:
    scope = platform.ingest()
    split = platform.worker("--set=report.max_markdown_bytes=1000")
    platform.finish(scope)
    artifacts = platform.artifacts(scope)
    pages = {name: text.decode() for name, text in artifacts.items() if name.endswith(".md")}
    links = {
        posixpath.normpath(posixpath.join(posixpath.dirname(name), unquote(link)))
        for name, text in pages.items()
        for link in re.findall(r"\]\(([^)#]+)[^)]*\)", text)
    }
    assert len(pages) > 1 and len(links) > 1 and links <= artifacts.keys()
    split.process.terminate()
    split.process.wait()
    platform.worker()
    platform.finish(scope)
    platform.assert_ready(scope)
    assert {name for name in platform.artifacts(scope) if name.endswith(".md")} == {"requirements.md", "summary.md"}


def test_a_reingestion_feeds_only_the_difference_and_both_fingerprints_stay_apart(platform: Platform) -> None:
    folder = platform.estate()
    first = platform.ingest(folder)
    replace_in(folder / "cbl/INTCALC.cbl", "MOVE 4.25 TO", "MOVE 4.75 TO")
    replace_in(folder / "cbl/POSTTRAN.cbl", "       IDENTIFICATION", "\n\n       IDENTIFICATION")
    (folder / "cbl/ACCTINQ.cbl").unlink()
    second = platform.ingest(folder, first.project_id)
    platform.worker()
    platform.finish(first)
    platform.finish(second)
    metadata = platform.artifact(second, "run-metadata.json")
    assert 1 <= metadata["requests"]["extract"]["computed"] <= 3
    assert (metadata["graph"]["was_warm"], metadata["graph"]["files_changed"]) == (True, 3)
    assert leaves(platform.artifact(second, "validation.json")) == leaves(platform.extract(folder))
    cold = platform.artifacts(first)
    assert b"4.25" in cold["requirements.md"] and b"4.75" not in cold["requirements.md"]
    platform.finish(first)
    assert platform.artifacts(first)["validation.json"] == cold["validation.json"]


def test_a_project_over_the_memory_limit_is_not_kept_warm(platform: Platform) -> None:
    scope = platform.ingest()
    platform.worker("--set=worker.warm_memory_mb=0")
    platform.finish(scope)
    platform.finish(scope)
    assert platform.artifact(scope, "run-metadata.json")["graph"]["was_warm"] is False


def test_a_new_worker_analyses_only_what_the_state_folder_lacks(platform: Platform, tmp_path: Path) -> None:
    scope, results = platform.ingest(), []
    for _ in range(2):
        worker = platform.worker(f"--set=worker.state_folder={tmp_path / 'state'}")
        platform.finish(scope)
        results.append((platform.artifact(scope, "run-metadata.json"), platform.artifacts(scope)["validation.json"]))
        platform.wait_until_drained()
        worker.process.kill()
        worker.process.wait()
    assert [metadata["programs"] for metadata, _ in results] == [
        {"computed": 3, "reused": 0},
        {"computed": 0, "reused": 3},
    ]
    assert results[0][1] == results[1][1]


def test_ingest_makes_the_tables_repeats_itself_and_can_send_the_task(platform: Platform) -> None:
    platform.sql("DROP TABLE projects, project_repo_indexes")
    folder = platform.estate()
    (folder / "customers.csv").write_text("a private row\n")
    scope = platform.ingest(folder)
    before = platform.cypher(NODES + " ORDER BY n.node_id", **scope._asdict())
    summary = platform.command("ingest", folder, "--project-id", scope.project_id, "--enqueue")
    assert platform.cypher(NODES + " ORDER BY n.node_id", **scope._asdict()) == before
    assert len(before) == summary["nodes"] and "a private row" not in json.dumps(before)
    [(index,)] = platform.sql("SELECT repo_index_json FROM project_repo_indexes")
    assert len(index["files"]) == summary["files"]
    platform.worker()
    assert platform.celery.AsyncResult(summary["task_id"]).get(timeout=PATIENCE)["status"] == "completed"
    refused = platform.try_command("ingest", folder, "--project-id", "payroll")
    assert refused.returncode == 2 and "is not a UUID" in refused.stderr


def test_other_encodings_languages_and_outside_copybooks_come_through(platform: Platform) -> None:
    folder = platform.estate()
    program = folder / "cbl/POSTTRAN.cbl"
    program.write_bytes(program.read_text().encode("cp037"))
    lines = ["IDENTIFICATION DIVISION.", "PROGRAM-ID. KANJI.", "DATA DIVISION.", "WORKING-STORAGE SECTION."]
    lines += ["01 WS-AGE PIC 99.", "01 WS-MSG PIC X(40).", "PROCEDURE DIVISION.", "    IF WS-AGE < 18"]
    lines += ["       MOVE '年齢が足りません。確認してください' TO WS-MSG.", "    GOBACK."]
    cards = (f"       {line}".encode("shift_jis").ljust(72) + b"KANJI001\n" for line in lines)
    (folder / "cbl/KANJI.cbl").write_bytes(b"".join(cards))
    (folder / "fee.py").write_text("def fee(amount):\n    if amount > 70:\n        return 3\n    return 0\nfee(1)\n")
    (folder / "__init__.py").touch()
    (folder / "OLD.pli").write_text(" OLD: PROC OPTIONS(MAIN);\n END OLD;\n")
    platform.worker()
    scope = platform.ingest(folder)
    platform.finish(scope)
    validation, local = platform.artifact(scope, "validation.json"), platform.extract(folder)
    assert leaves(validation) == leaves(local)
    assert (validation["gaps"], validation["skipped"]) == (local["gaps"], local["skipped"])
    library = (folder / "cpy").rename(platform.folder / "library")
    summary = platform.command("ingest", folder, "-I", library, "--project-id", scope.project_id)
    moved = Scope(scope.project_id, summary["repo_fingerprint"])
    platform.finish(moved)
    assert [leaf for leaf, _ in leaves(platform.artifact(moved, "validation.json"))] == [
        leaf for leaf, _ in leaves(local)
    ]


def test_a_project_id_is_the_same_in_capitals(platform: Platform) -> None:
    project = str(uuid.uuid4())
    scope = platform.ingest(project_id=project.upper())._replace(project_id=project)
    platform.worker()
    for spelling in (project, project.upper()):
        assert platform.finish(scope._replace(project_id=spelling))["project_id"] == project
        platform.assert_ready(scope)
    assert platform.artifacts(scope._replace(project_id=project.upper())) == {}


def test_a_backslash_is_part_of_a_files_name(platform: Platform) -> None:
    folder = platform.estate()
    (folder / "cbl/ACCTINQ.cbl").rename(folder / "cbl\\INTCALC.cbl")
    scope = platform.ingest(folder)
    platform.worker("--set=report.max_markdown_bytes=1000")
    platform.finish(scope)
    validation = platform.artifact(scope, "validation.json")
    assert {"cbl\\INTCALC.cbl", "cbl/INTCALC.cbl"} <= {leaf["file_path"] for leaf in validation["requirements"]}
    assert leaves(validation) == leaves(platform.extract(folder))
    assert not any("\\" in name for name in platform.artifacts(scope))


def test_the_worker_makes_the_files_of_extract_without_a_disk(platform: Platform) -> None:
    scope, out = platform.ingest(), platform.folder / "out"
    platform.worker(TMPDIR=str(platform.folder / "absent"))
    platform.finish(scope)
    platform.extract(ESTATE)

    def kinds(names: Iterable[str]) -> set[str]:
        """A data file is named after its content, which holds the platform's ids."""
        return {re.sub(r"-[0-9a-f]{16}", "", name) for name in names if name.startswith(("report/", "requirements"))}

    written = (str(path.relative_to(out)) for path in out.rglob("*") if path.is_file())
    assert kinds(platform.artifacts(scope)) == kinds(written) > {"report/index.html"}


def test_a_configured_container_makes_the_usual_one_a_prefix(platform: Platform) -> None:
    scope = platform.ingest()
    platform.worker(AZURE_STORAGE_CONTAINER_NAME="documents")
    result = platform.finish(scope)
    name = "/".join([CONTAINER, *scope, "requirements.md"])
    assert (result["container"], result["artifacts"]["requirements.md"]) == ("documents", name)
    assert platform.blobs.get_blob_client("documents", name).exists()


def test_a_signature_for_one_container_is_enough(platform: Platform) -> None:
    scope, account = platform.ingest(), platform.blobs.credential
    container = platform.blobs.create_container(scope.project_id)
    expiry = datetime.now(timezone.utc) + timedelta(hours=1)
    signature = generate_container_sas(
        account.account_name, scope.project_id, account.account_key, permission="rwdl", expiry=expiry
    )
    connection = f"BlobEndpoint={platform.blobs.url};SharedAccessSignature={signature}"
    platform.worker(AZURE_STORAGE_CONNECTION_STRING=connection, AZURE_STORAGE_CONTAINER_NAME=scope.project_id)
    assert set(platform.finish(scope)["artifacts"].values()) <= set(container.list_blob_names())


def test_two_workers_drain_fifty_tasks_over_ten_projects(platform: Platform) -> None:
    scopes, folder = [], platform.estate()
    for number in range(10):
        replace_in(folder / "cbl/INTCALC.cbl", f"/ {1200 + number}", f"/ {1201 + number}")
        scopes.append(platform.ingest(folder, str(uuid.uuid4())))
    workers = [platform.worker("--concurrency=2") for _ in range(2)]
    sent = [(scope, platform.send(scope)) for scope in scopes for _ in range(5)]
    assert all(result.get(timeout=PATIENCE)["project_id"] == scope.project_id for scope, result in sent)
    platform.wait_until_drained()
    done = [len(worker.log("the task succeeded")) for worker in workers]
    assert sum(done) == 50 and all(done)
    for number, scope in enumerate(scopes):
        platform.assert_ready(scope)
        document = platform.artifacts(scope)["requirements.md"].decode().replace(",", "")
        assert set(re.findall(r"by (12[01]\d)\b", document)) == {str(1201 + number)}
        order = [event["task_id"] for event in platform.events(scope)]
        in_turn = [result.id for own, result in sent if own == scope]
        assert order == sorted(order, key=in_turn.index) and len(set(order)) == 5, "two tasks are out of order"
