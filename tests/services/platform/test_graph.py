"""Graphs written straight in the platform's form, not by `ingest`."""

from __future__ import annotations

import hashlib
import json
import time
import uuid
from typing import Any

import pytest
from celery.exceptions import TimeLimitExceeded
from harness import ESTATE, PATIENCE, Platform, Scope, leaves, wait_for


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


class Graph:
    def __init__(self, platform: Platform, fingerprint: str = "git:0a1b") -> None:
        self.platform, self.scope = platform, Scope(str(uuid.uuid4()), fingerprint)
        self.lines: dict[str, list[str]] = {}
        platform.sql("INSERT INTO projects (id, status) VALUES (%s, 'active')", self.scope.project_id)

    def file(self, path: str, text: str, language: str = "cobol") -> int:
        self.lines[path] = text.splitlines()
        file = {"file_path": path, "sha256": sha256(text), "language": language, "line_count": len(self.lines[path])}
        self.platform.cypher("CREATE (n:__File__) SET n = $row", row={**self.scope._asdict(), **file})
        return len(self.lines[path])

    def node(self, path: str, kind: str, symbol: str | None, start: int, end: int, **changes: Any) -> str:
        text = "" if kind == "unresolved" else "\n".join(self.lines[path][start - 1 : end])
        node_id = sha256("|".join(map(str, [*self.scope, path, kind, symbol or "", start, end])))[:24]
        row = {"node_id": node_id, "kind": kind, "symbol": symbol, "file_path": path, "text": text}
        place = {"start_line": start, "end_line": end, "snippet_hash": sha256(f"{path}|{start}|{end}|\n{text}")}
        row = {**self.scope._asdict(), **row, **changes}
        self.platform.cypher("CREATE (n:__CodeNode__) SET n = $row, n += $place", row=row, place=place)
        return node_id

    def program(self, path: str, text: str) -> str:
        return self.node(path, "program", path.split("/")[-1].split(".")[0], 1, self.file(path, text))

    def edge(self, source: str, kind: str, target: str, **properties: Any) -> None:
        query = "MATCH (a {node_id: $source}), (b {node_id: $target}) CREATE (a)-[edge:$($kind)]->(b) SET edge = $row"
        row = {**self.scope._asdict(), "confidence": 1.0, **properties}
        self.platform.cypher(query, source=source, kind=kind, target=target, row=row)

    def index(self, **fields: Any) -> None:
        self.platform.sql("DELETE FROM project_repo_indexes")
        row = "INSERT INTO project_repo_indexes VALUES (gen_random_uuid(), %s, %s, %s)"
        self.platform.sql(row, *self.scope, json.dumps({"files": [], "facts": {}, **fields}))

    def run(self) -> tuple[Any, Any]:
        self.platform.finish(self.scope)
        validation = self.platform.artifact(self.scope, "validation.json")
        return validation, self.platform.artifact(self.scope, "run-metadata.json")


def program(name: str, *statements: str, field: str = "ORDER-TOTAL") -> str:
    lines = ["IDENTIFICATION DIVISION.", f"PROGRAM-ID. {name}.", "DATA DIVISION.", "LINKAGE SECTION."]
    lines += [f"01 {field} PIC 9(5).", "01 DISCOUNT PIC 99.", "01 NEXT-PROGRAM PIC X(8)."]
    lines += [f"PROCEDURE DIVISION USING {field} DISCOUNT", "    NEXT-PROGRAM.", "MAIN-LINE."]
    lines += [f"    {statement}" for statement in (f"IF {field} > 100 MOVE 5 TO DISCOUNT.", *statements, "GOBACK.")]
    return "".join(f"       {line}\n" for line in lines)


@pytest.mark.parametrize("form", ["older", "nested", "piped", "chunked"])
def test_each_form_of_the_graph_gives_the_leaves_of_the_folder(platform: Platform, form: str) -> None:
    graph = Graph(platform)
    for file in sorted(ESTATE.glob("*/*")):
        path = str(file.relative_to(ESTATE))
        count = graph.file(path, file.read_text())
        if form != "piped":
            graph.node(path, "program", file.stem, 1, count, **({"text": ""} if form == "chunked" else {}))
        if form == "nested" and count > 30:
            graph.node(path, "section", None, 10, 25)
            graph.node(path, "sentence", None, 20, 30, text="begins in the middle of a line")
            graph.node(path, "sql_table", "CUSTOMER", 1, count + 1, text="CUSTOMER")
        if form in ("piped", "chunked"):
            kind, link = ("program", "CALLS") if form == "piped" else ("chunk", "NEXT_CHUNK")
            chunks = [graph.node(path, kind, file.stem, at, min(at + 49, count)) for at in range(1, count + 1, 45)]
            for order, (chunk, following) in enumerate(zip(chunks, chunks[1:], strict=False)):
                graph.edge(chunk, link, following, metadata=json.dumps({"pipe": True, "order": order}))
    platform.worker()
    validation, local = graph.run()[0], platform.extract(ESTATE)
    assert leaves(validation) == leaves(local) and validation["gaps"] == local["gaps"]


def test_edges_that_only_the_platform_knows_are_followed(platform: Platform) -> None:
    graph = Graph(platform)
    caller = graph.program("FRONT.cbl", program("FRONT", "CALL NEXT-PROGRAM."))
    graph.edge(caller, "CALLS", graph.program("KNOWN.cbl", program("KNOWN")), confidence=0.6)
    for path in ("ONCE.cbl", "a/TWICE.cbl", "b/TWICE.cbl"):
        graph.program(path, program(path.removesuffix(".cbl").split("/")[-1]))
    for symbol in ("once", "TWICE", "NOWHERE"):
        graph.edge(caller, "CALLS", graph.node("FRONT.cbl", "unresolved", symbol, 12, 12), confidence=0.3)
    platform.worker()
    [front] = (file for file in graph.run()[0]["files"] if file["file_path"] == "FRONT.cbl")
    assert sorted(front["calls"]) == ["KNOWN.cbl", "ONCE.cbl"]


def test_the_repo_index_is_used_when_it_says_something(platform: Platform) -> None:
    graph = Graph(platform)
    graph.program("FRONT.cbl", program("FRONT", "CALL 'BACK' USING ORDER-TOTAL DISCOUNT."))
    back = graph.program("BACK.cbl", program("BACK", field="BASKET-VALUE"))
    graph.program("SIDE.cbl", program("SIDE", field="PARCEL-WEIGHT"))
    platform.worker()
    inferred = {"entry_points": "inferred", "endpoints": "inferred", "symbol_map": "inferred", "not_found": []}
    for has_row in (False, True):
        validation, metadata = graph.run()
        assert metadata["repo_index"] == {"row_found": has_row, **inferred}
        assert [entry["symbol"] for entry in validation["entry_points"]] == ["FRONT", "SIDE"]
        assert not any(len(programs) > 1 for programs in merged_programs(validation))
        graph.index()
    endpoints = [{"method": "GET", "path": "/parcels", "symbol": "SIDE"}]
    graph.index(
        entrypoints=[{"node_id": back}, "GONE"], endpoints=endpoints, symbol_map={"BASKET-VALUE": "ORDER-TOTAL"}
    )
    validation, metadata = graph.run()
    assert metadata["repo_index"] == {**dict.fromkeys(inferred, "repo_index"), "row_found": True, "not_found": ["GONE"]}
    entries = {entry["symbol"]: entry for entry in validation["entry_points"]}
    assert {symbol: entry["kind"] for symbol, entry in entries.items()} == {"BACK": "program", "SIDE": "route"}
    assert "parameter BASKET-VALUE" in entries["BACK"]["io_contract"]["inputs"]
    assert {"FRONT", "BACK"} in merged_programs(validation)


def merged_programs(validation: Any) -> list[set[str]]:
    rules = {leaf["id"]: leaf["program"] for leaf in validation["requirements"] if "100" in leaf["statement"]}
    return [{rules[id] for id in group["members"] if id in rules} for group in validation["dedup"]["exact"]]


def test_what_the_graph_lacks_is_reported(platform: Platform) -> None:
    graph = Graph(platform)
    graph.program("GOOD.cbl", program("GOOD"))
    graph.node("GOOD.cbl", "paragraph", "BACKWARDS", 9, 2, text="x")
    graph.node("GOOD.cbl", "paragraph", "ENDLESS", 1, 10**15)
    graph.file("EMPTY.cbl", program("EMPTY"))
    graph.node("CUT.cbl", "program", "CUT", 1, graph.file("CUT.cbl", program("CUT", "CONTINUE.")) - 2)
    platform.worker("--set=worker.read_partial_graphs=true")
    # What was not read counts against coverage, and the artifacts say what it is.
    with pytest.raises(RuntimeError, match="Gate 1 failed"):
        graph.run()
    validation = platform.artifact(graph.scope, "validation.json")
    assert [(file["file_path"], file["language"]) for file in validation["skipped"]] == [("EMPTY.cbl", "cobol")]
    assert [(gap["file_path"], gap["line"]) for gap in validation["gaps"]] == [("CUT.cbl", 12), *[("GOOD.cbl", 1)] * 2]


@pytest.mark.parametrize("lack", ["nodes", "a chunk", "a file of the index"])
def test_a_graph_that_the_platform_did_not_finish_is_not_ready(platform: Platform, lack: str) -> None:
    graph = Graph(platform)
    for number in range(20):
        graph.program(f"P{number}.cbl", program(f"P{number}"))
    # The platform lists every file, and reads those of one language.
    graph.file("Main.java", "class Main {}\n", "java")
    graph.file("notes.txt", "a note\n", "other")
    platform.worker()
    graph.run()
    whole = platform.artifacts(graph.scope)
    if lack == "a file of the index":
        graph.index(files=[{"path": "P0.cbl"}, {"path": "LAST.cbl"}])
    else:
        lines = graph.file("LAST.cbl", program("LAST", "CONTINUE."))
        if lack == "a chunk":
            graph.node("LAST.cbl", "program", "LAST", 1, lines - 2)
    with pytest.raises(LookupError, match=r"is not whole .*: 1, the first being LAST\.cbl"):
        graph.run()
    platform.assert_failed(graph.scope, "is not whole")
    assert platform.artifacts(graph.scope) == whole


def test_a_graph_under_an_id_in_capitals_is_found(platform: Platform) -> None:
    graph = Graph(platform)
    scope, graph.scope = graph.scope, graph.scope._replace(project_id=graph.scope.project_id.upper())
    graph.program("A.cbl", program("A"))
    platform.worker()
    platform.finish(scope)
    platform.assert_ready(scope)


@pytest.mark.parametrize(("files", "rules"), [(1, 20_000), (200, 100)])
def test_a_task_past_its_time_limit_stops_working(platform: Platform, files: int, rules: int) -> None:
    graph = Graph(platform)
    tests = [f"IF ORDER-TOTAL = {total} MOVE {total % 90} TO DISCOUNT." for total in range(rules)]
    for number in range(files):
        graph.program(f"P{number}.cbl", program(f"P{number}", *tests))
    worker = platform.worker()
    sent = platform.send(graph.scope)
    wait_for(lambda: any(event["status"] == "drafting_requirements" for event in platform.events(graph.scope)), "work")
    platform.celery.control.revoke(sent.id, terminate=True)
    with pytest.raises(TimeLimitExceeded):
        platform.send(graph.scope, time_limit=2).get(PATIENCE)

    def is_idle() -> bool:
        before = worker.processor_seconds()
        time.sleep(1)
        return worker.processor_seconds() - before < 0.05

    # Processor time, which does not depend on the machine's load. The two tasks would take ten times as much.
    at_the_limit = worker.processor_seconds()
    wait_for(is_idle, "the worker to rest")
    assert worker.processor_seconds() - at_the_limit < 4
    platform.finish(small := platform.ingest(project_id=graph.scope.project_id))
    platform.assert_ready(small)


def test_odd_names_stay_text_and_inside_the_projects_folder(platform: Platform) -> None:
    graph = Graph(platform, 'zip:it\'s "100%" {x}) %2e%2e?a=#;--')
    graph.program("it's 100% #1/A.cbl", program("A", "DISPLAY '\"}) RETURN 1 //'."))
    graph.program("../../OUTSIDE.cbl", program("OUTSIDE"))
    container = platform.blobs.get_container_client("odd-names")
    platform.worker(AZURE_STORAGE_CONTAINER_NAME=container.container_name)
    name = platform.finish(graph.scope)["artifacts"]["validation.json"]
    validation = json.loads(container.download_blob(name).readall())
    assert {leaf["file_path"] for leaf in validation["requirements"]} == {"it's 100% #1/A.cbl"}
    assert [file["file_path"] for file in validation["skipped"]] == ["../../OUTSIDE.cbl"]
    for fingerprint in ("..", "../other", "a\\b", ""):
        with pytest.raises(ValueError, match="cannot be part of a blob's name"):
            platform.finish(graph.scope._replace(repo_fingerprint=fingerprint))
    folder = "/".join(["requirements-artifacts", *graph.scope, ""])
    assert all(name.startswith(folder) for name in container.list_blob_names())
    container.delete_container()
