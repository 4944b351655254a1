"""Scores shallflow's call edges against a truth that another tool made.

A truth is JSON with `functions` (the `[path, line]` of each function that the tool knows, with the line anywhere in its
heading), `calls` (pairs of indexes into `functions`) and perhaps `allowed` (pairs that are right but not required, such
as a call's overriding methods) and `callers` (the indexes whose calls are known in full; all, by default).

Usage: score.py SHALLFLOW FOLDER TRUTH.json [--list]
"""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Edge = tuple[str, str]


def graph_of(shallflow: str, folder: Path) -> Json:
    printed = subprocess.run([shallflow, "graph", str(folder), "--no-history"], check=True, capture_output=True)
    graph: Json = json.loads(printed.stdout)
    return graph


def main(shallflow: str, folder: str, truth_path: str, *flags: str) -> None:
    graph, truth = graph_of(shallflow, Path(folder)), json.loads(Path(truth_path).read_text())
    functions = {node["id"]: node for node in graph["nodes"] if node["kind"] == "function"}
    by_file: dict[str, list[Json]] = defaultdict(list)
    for node in functions.values():
        by_file[node["file_path"]].append(node)

    def identity(path: str, line: int) -> str:
        """A function that shallflow has no node for keeps a name of its own, and so counts against recall."""
        around = [node for node in by_file[path] if node["start_line"] <= line <= node["end_line"]]
        innermost = max(around, key=lambda node: (node["start_line"], -node["end_line"]), default=None)
        return str(innermost["id"]) if innermost else f"{path}:{line}"

    ids = [identity(path, line) for path, line in truth["functions"]]
    true, allowed = ({(ids[a], ids[b]) for a, b in truth.get(key, [])} for key in ("calls", "allowed"))
    callers = {ids[index] for index in truth.get("callers", range(len(ids)))}
    calls = [edge for edge in graph["edges"] if edge["type"] == "CALLS" and edge["target"] in functions]
    confidence = {(edge["source"], edge["target"]): edge["confidence"] for edge in calls}
    known = set(ids)

    def can_be_judged(callee: str) -> bool:
        """Compiled code has no trace of a method without a body, such as an interface's."""
        node = functions[callee]
        lines = Path(folder, node["file_path"]).read_text(errors="replace").split("\n")
        text = "".join(lines[node["start_line"] - 1 : node["end_line"]])
        return callee in known or node["language"] not in ("go", "java", "rust", "cpp") or "}" in text

    judged = set(filter(can_be_judged, {callee for _, callee in confidence}))
    found = {edge for edge in confidence if edge[0] in callers and edge[1] in judged}
    # A trace knows only some callers in full, and recall is still taken over all that it saw.
    precision = 100 * len(found & (true | allowed)) / max(len(found), 1)
    recall = 100 * len(confidence.keys() & true) / max(len(true), 1)
    print(f"precision {precision:.1f}  recall {recall:.1f}  ({len(found)} edges judged, {len(true)} true)")
    for tier in sorted(set(confidence.values()), reverse=True):
        edges = {edge for edge in found if confidence[edge] == tier}
        print(f"  confidence {tier}: {len(edges & (true | allowed))} of {len(edges)} right")

    def named(key: str) -> str:
        node = functions.get(key)
        return f"{node['file_path']}:{node['start_line']} {node['symbol']}" if node else key

    if "--list" in flags:
        for word, edges in (("wrong", found - true - allowed), ("missed", true - confidence.keys())):
            for line in sorted(f"{word} {named(a)} -> {named(b)} {confidence.get((a, b), '')}" for a, b in edges):
                print(line)


if __name__ == "__main__":
    main(*sys.argv[1:])
