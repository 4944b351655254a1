#!/usr/bin/env python3
"""Scores shallflow on PyCG's micro-benchmark, whose programs each come with their true `callgraph.json`.

Usage: pycg.py SHALLFLOW SNIPPETS_FOLDER [--list]
"""

import json
import sys
from pathlib import Path

from score import Edge, Json, graph_of


def dotted(node: Json) -> str:
    module = node["file_path"].removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    return str(module if node["kind"] == "module" else f"{module}.{node['symbol']}")


def main(shallflow: str, snippets: str, *flags: str) -> None:
    right = found_count = own_count = all_count = programs = 0
    for truth_path in sorted(Path(snippets).rglob("callgraph.json")):
        folder = truth_path.parent
        graph = graph_of(shallflow, folder)
        nodes = {node["id"]: node for node in graph["nodes"]}
        # An edge to a class stands for a constructor that the class does not have, which PyCG leaves out.
        calls = [
            edge for edge in graph["edges"] if edge["type"] == "CALLS" and nodes[edge["target"]]["kind"] != "class"
        ]
        found: set[Edge] = {(dotted(nodes[edge["source"]]), dotted(nodes[edge["target"]])) for edge in calls}
        true = {
            (caller, callee) for caller, callees in json.loads(truth_path.read_text()).items() for callee in callees
        }
        modules = {path.stem for path in folder.iterdir()}
        own = {edge for edge in true if edge[1].split(".")[0] in modules}
        programs, right, found_count = programs + 1, right + len(found & true), found_count + len(found)
        own_count, all_count = own_count + len(own), all_count + len(true)
        if "--list" in flags and found != own:
            print(folder.relative_to(snippets), "wrong", sorted(found - true), "missed", sorted(own - found))
    print(f"precision {100 * right / found_count:.1f}  recall {100 * right / all_count:.1f}", end="  ")
    print(f"({found_count} edges judged, {all_count} true, {programs} programs)")
    print(f"  recall of the {own_count} edges that stay in the program: {100 * right / own_count:.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
