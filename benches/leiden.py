"""Compares the communities operator with leidenalg, on the same graphs and resolutions.

    python benches/leiden.py [NAME=FOLDER ...]

Each folder gives the graph of its procedures, from `shallflow graph`. A generated estate is always among them. The
operator sees one file at a time; leidenalg sees the whole graph, runs ten times over, and scores both.
A cell is our CPM quality as a share of leidenalg's; in brackets, the same without the edges between files.
"""

import json
import random
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

import igraph
import leidenalg
from commands import ROOT, operators_bench, shallflow

DEFAULTS = tomllib.loads((ROOT / "config/analysis.toml").read_text())
RESOLUTIONS = (0.01, DEFAULTS["leiden_resolution"], 0.25)
PROCEDURES = {"section", "paragraph", "chunk", "function"}


@dataclass
class Graph:
    partitions: list[int]
    strengths: dict[tuple[int, int], int]  # in thousandths, lower end first


def graph_of(folder: Path) -> Graph:
    found = json.loads(shallflow("graph", folder))
    nodes = [node for node in found["nodes"] if node["kind"] in PROCEDURES]
    number = {node["id"]: index for index, node in enumerate(nodes)}
    files: dict[str, int] = {}
    graph = Graph([files.setdefault(node["file_path"], len(files)) for node in nodes], {})
    # A call names a program; the paragraph at which that program starts stands for it.
    starts = (edge for edge in found["edges"] if edge["type"] == "PERFORMS" and edge["source"] not in number)
    entered = {edge["source"]: edge["target"] for edge in starts}
    for edge in found["edges"]:
        source, target = number.get(edge["source"]), number.get(entered.get(edge["target"], edge["target"]))
        strength = round(1000 * DEFAULTS["edge_type_weights"].get(edge["type"].lower(), 0) * edge["confidence"])
        if source is not None and target is not None and source != target and strength > 0:
            pair = (min(source, target), max(source, target))
            graph.strengths[pair] = max(strength, graph.strengths.get(pair, 0))
    return graph


def planted_groups(groups: int = 100, size: int = 25) -> Graph:
    """One partition, so that only the algorithms differ. Three edges in ten leave their group."""
    chance = random.Random(1)
    graph = Graph([0] * groups * size, {})
    for node in list(range(groups * size)) * 4:
        other = (
            chance.randrange(groups * size) if chance.random() < 0.3 else node // size * size + chance.randrange(size)
        )
        if other != node:
            graph.strengths[min(node, other), max(node, other)] = 1000
    return graph


def compare(graph: Graph, resolution: float) -> float:
    edges = [(*pair, strength) for pair, strength in graph.strengths.items()]
    ours = operators_bench("communities", {"partitions": graph.partitions, "edges": edges, "resolution": resolution})
    whole = igraph.Graph(len(graph.partitions), list(graph.strengths))
    model = {"weights": [strength / 1000 for strength in graph.strengths.values()], "resolution_parameter": resolution}
    theirs = leidenalg.find_partition(whole, leidenalg.CPMVertexPartition, n_iterations=10, seed=1, **model)
    numbers: dict[int, int] = {}
    labels = [numbers.setdefault(label, len(numbers)) for label in ours["labels"]]
    scored = leidenalg.CPMVertexPartition(whole, initial_membership=labels, **model)
    inner = [edge.index for edge in whole.es if labels[edge.source] == labels[edge.target]]
    pieces = len(whole.subgraph_edges(inner, delete_vertices=False).connected_components())
    if pieces != len(numbers):
        sys.exit(f"{len(numbers)} communities fall into {pieces} pieces: not all are connected")
    return float(scored.quality() / theirs.quality())


def within_files(graph: Graph) -> Graph:
    files = graph.partitions
    return Graph(files, {pair: value for pair, value in graph.strengths.items() if files[pair[0]] == files[pair[1]]})


def main() -> None:
    named = (argument.partition("=") for argument in sys.argv[1:])
    graphs = {name: graph_of(Path(folder or name)) for name, _, folder in named}
    with tempfile.TemporaryDirectory() as folder:
        shallflow("bench", "--lines", 100_000, "--generate", folder)
        graphs["Generated"] = graph_of(Path(folder))
    graphs["Planted groups"] = planted_groups()
    print("| Graph | Nodes |", " | ".join(f"Resolution {resolution}" for resolution in RESOLUTIONS), "|")
    print("| --- | ---: |" + " ---: |" * len(RESOLUTIONS))
    for name, graph in graphs.items():
        cells = (f"{compare(graph, at):.3f} ({compare(within_files(graph), at):.3f})" for at in RESOLUTIONS)
        print(f"| {name} | {len(graph.partitions):,} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
