"""Turns what a language's own tools print into the truth that `score.py` reads.

Usage: truth.py java CLASSES_FOLDER     class files with line numbers, read by javap
       truth.py go FOLDER               a module, read by golang.org/x/tools/cmd/callgraph (VTA)
       truth.py gcc FOLDER FILE.ci...   from gcc or g++ -O0 -fcallgraph-info
       truth.py llvm FOLDER FILE.ll...  from rustc --emit=llvm-ir -Cdebuginfo=1 -Copt-level=0 -Clink-dead-code
"""

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

Place = tuple[str, int]
Call = tuple[Place, Place]


def write(functions: Iterable[Place], calls: Iterable[Call], allowed: Iterable[Call] = ()) -> None:
    index = {place: position for position, place in enumerate(sorted(set(functions)))}

    def pairs(edges: Iterable[Call]) -> list[tuple[int, int]]:
        return sorted({(index[a], index[b]) for a, b in edges if a in index and b in index})

    json.dump({"functions": list(index), "calls": pairs(calls), "allowed": pairs(allowed)}, sys.stdout)


def inside(folder: str, path: str, line: str) -> Place | None:
    relative = os.path.relpath(os.path.join(folder, path), folder)
    return None if relative.startswith("..") or int(line) == 0 else (relative, int(line))


def output(command: list[str], folder: str = ".") -> str:
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def java(classes: str) -> None:
    """A method that has no code has no line, so a call of an abstract one is a call of its implementations."""
    files = [str(path) for path in sorted(Path(classes).rglob("*.class")) if "-info" not in path.name]
    places: dict[tuple[str, str], Place] = {}
    invoked: dict[tuple[str, str], list[tuple[str, str, str]]] = {}
    bases: dict[str, list[str]] = {}
    synthetic: set[tuple[str, str]] = set()
    for text in output(["javap", "-p", "-v", *files]).split("\nClassfile "):
        name = re.findall(r"this_class: .*// (\S+)", text)[0]
        heading = re.sub(r"<.*?>+", "", re.findall(r'Compiled from ".*"\n(.*)', text)[0])
        bases[name] = [base.replace(".", "/") for base in re.findall(r"[\w$]+\.[\w.$]+", heading)[1:]]
        path = name.rsplit("/", 1)[0] + "/" + re.findall(r'Compiled from "(.*)"', text)[0]
        for head, descriptor, flags, code in re.findall(
            r"\n  (\S.*\).*);\n +descriptor: (\S+)\n +flags: (.*)((?:\n   .*)*)", text
        ):
            method = head.split("(")[0].split()[-1]
            key = (name, ("<init>" if "." in method else method) + ":" + descriptor)
            lines = [int(line) for line in re.findall(r"\n +line (\d+):", code)]
            calls = re.findall(r"(invoke\w+) .*// \w*Method (?:(\S+)\.)?\"?([\w$<>]+)\"?(:\S+)", code)
            invoked[key] = [(how, owner or name, callee + signature) for how, owner, callee, signature in calls]
            if "ACC_SYNTHETIC" in flags and not method.startswith("lambda$"):
                synthetic.add(key)
            elif lines:
                places[key] = (path, lines[0])

    def lineage(name: str) -> Iterator[str]:
        yield name
        for base in bases.get(name, []):
            yield from lineage(base)

    def declared(owner: str, method: str) -> Iterator[Place]:
        key = next(((base, method) for base in lineage(owner) if (base, method) in invoked), None)
        if key in places:
            yield places[key]
        elif key in synthetic:
            for _, inner_owner, inner in invoked[key]:
                yield from declared(inner_owner, inner) if (inner_owner, inner) != key else ()

    below = {name: [other for other in bases if name in lineage(other)] for name in bases}
    calls, allowed = [], []
    for caller, place in places.items():
        for how, owner, method in invoked[caller]:
            direct = list(declared(owner, method))
            is_virtual = how in ("invokevirtual", "invokeinterface")
            overriding = [callee for other in below.get(owner, []) if is_virtual for callee in declared(other, method)]
            calls += [(place, callee) for callee in direct or overriding]
            allowed += [(place, callee) for callee in overriding]
    write(places.values(), calls, allowed)


def go(folder: str) -> None:
    """A closure's calls are those of the function around it, and a call of a closure is none."""
    caller = "{{.Caller}}\t{{.Caller.Prog.Fset.Position .Caller.Pos}}"
    template = caller + "\t" + caller.replace("Caller", "Callee")
    functions, calls = set(), []
    for row in output(["callgraph", "-algo=vta", f"-format={template}", "./..."], folder).splitlines():
        _, caller_at, callee, callee_at = row.split("\t")
        ends = [inside(folder, *at.split(":")[:2]) if ":" in at else None for at in (caller_at, callee_at)]
        functions |= {end for end in ends if end}
        if ends[0] and ends[1] and not re.search(r"\$\d", callee):
            calls.append((ends[0], ends[1]))
    write(functions, calls)


def gcc(folder: str, *dumps: str) -> None:
    places: dict[str, Place] = {}
    named: list[tuple[str, str]] = []
    for dump in dumps:
        text = Path(dump).read_text()
        for title, path, line in re.findall(r'node: \{ title: "([^"]*)" label: ".*\\n(.*):(\d+):\d+" \}', text):
            if place := inside(folder, path, line):
                places[title] = place
        named += re.findall(r'edge: \{ sourcename: "([^"]*)" targetname: "([^"]*)"', text)
    # An inline function's title starts with the file that was compiled, and a complete constructor is an alias.
    symbols = {re.sub(r"([CD])1E", r"\g<1>2E", title.split(":")[-1]): place for title, place in places.items()}

    def place_of(title: str) -> Place | None:
        return places.get(title) or symbols.get(re.sub(r"([CD])1E", r"\g<1>2E", title.split(":")[-1]))

    ends = [(place_of(caller), place_of(callee)) for caller, callee in named]
    write(places.values(), [(caller, callee) for caller, callee in ends if caller and callee])


def llvm(folder: str, *dumps: str) -> None:
    """Derived methods are left out: no one wrote them, or their calls."""
    places: dict[str, Place] = {}
    named: list[tuple[str, str]] = []
    for dump in dumps:
        text = Path(dump).read_text()
        listed = re.findall(r'^(!\d+) = !DIFile\(filename: "([^"]*)", directory: "([^"]*)"', text, re.M)
        files = {key: os.path.join(directory, name) for key, name, directory in listed}
        pattern = r"^(!\d+) = distinct !DISubprogram\(.*? file: (!\d+), line: (\d+)"
        subprograms = {key: inside(folder, files[file], line) for key, file, line in re.findall(pattern, text, re.M)}
        for symbol, key, body in re.findall(
            r'^define .*?@("[^"]+"|[\w.$]+)\(.*!dbg (!\d+) \{\n((?s:.*?))^\}', text, re.M
        ):
            place = subprograms.get(key)
            if place and re.search(r"\bfn\b|\|", Path(folder, place[0]).read_text().splitlines()[place[1] - 1]):
                places[symbol] = place
                callees = re.findall(r'(?:call|invoke) [^@\n]*@("[^"]+"|[\w.$]+)\(', body)
                named += [(symbol, callee) for callee in callees if "closure" not in callee]
    write(places.values(), [(places[caller], places[callee]) for caller, callee in named if callee in places])


if __name__ == "__main__":
    tool, where, *rest = sys.argv[1:]
    where = os.path.realpath(where)
    if tool == "java":
        java(where)
    elif tool == "go":
        go(where)
    else:
        {"gcc": gcc, "llvm": llvm}[tool](where, *rest)
