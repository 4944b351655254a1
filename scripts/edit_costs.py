#!/usr/bin/env python3
"""Counts the requests that edits cost, on a copy of a fixed-format COBOL estate.

Each edit is followed by a new `shallflow extract` into the same folder. With --model the run talks to a server in
this process, which keeps each name, repeats each rule and counts what it is asked.
"""

import argparse
import json
import random
import re
import shutil
import subprocess
import tempfile
import threading
import zlib
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

KINDS = ("extract", "embed", "reduce", "judge")
RULE = re.compile(r"^Rule (\d+), lines \S+\nwhen: (.*)\nthen: (.*)$", re.MULTILINE)
# The last digit of a number, or the last character of a literal, in a test or an assignment.
CONSTANT = re.compile(rb"\b(?:IF|WHEN|MOVE|ADD|COMPUTE)\b.*?(?: [+-]?\d*(\d)(?= |\r?$)|'[^']*(\w)')")

asked: list[str] = []


def letters(text: str) -> str:
    return "".join(chr(ord("a") + int(digit)) for digit in str(zlib.crc32(text.encode())))


def answer(prompt: str) -> tuple[str, dict[str, Any]]:
    if prompt.startswith("You name"):
        return "name", {"names": []}
    if prompt.startswith("You write"):
        rules = RULE.findall(prompt)
        claims = [{"rule": int(rule), "when": json.loads(when), "then": json.loads(then)} for rule, when, then in rules]
        return "extract", {"claims": claims}
    if prompt.startswith("You sum"):
        # A summary that changes with its sources is the costliest case for the tiers above.
        sources = [int(number) for number in re.findall(r"^(\d+)\|", prompt, re.MULTILINE)]
        return "reduce", {"summaries": [{"statement": f"The system shall do {letters(prompt)}.", "sources": sources}]}
    numbers = re.findall(r"^(?:Claim|Pair) (\d+), ", prompt, re.MULTILINE)
    verdict = "entailed" if prompt.startswith("You check") else "consistent"
    return "judge", {"verdicts": [{"number": int(number), "verdict": verdict} for number in numbers]}


class Model(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply: dict[str, Any]
        if "input" in body:
            vectors = [[generator.random() - 0.5 for _ in range(64)] for generator in map(random.Random, body["input"])]
            kind, reply = "embed", {"data": [{"index": at, "embedding": vector} for at, vector in enumerate(vectors)]}
        else:
            kind, said = answer("\n".join(message["content"] for message in body["messages"]))
            reply = {"choices": [{"message": {"content": json.dumps(said)}, "finish_reason": "stop"}]}
        asked.append(kind)
        data = json.dumps(reply).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, format: str, *args: Any) -> None:
        pass


class Estate:
    def __init__(self, binary: str, source: Path, out: Path, flags: list[str]) -> None:
        self.source, self.out = source, out
        self.command = [binary, "extract", str(source), "--out", str(out), "--set=report.html=false", *flags]

    def run(self) -> dict[str, tuple[int, int]]:
        """For each kind of request, the count in run-metadata.json and the count at the server."""
        asked.clear()
        subprocess.run(self.command, check=True, capture_output=True)
        requests, served = self.read("run-metadata.json")["requests"], Counter(asked)
        return {kind: (requests[kind]["computed"], served[kind]) for kind in KINDS}

    def read(self, artifact: str) -> Any:
        return json.loads((self.out / artifact).read_text())

    def lines(self, path: str) -> list[bytes]:
        return (self.source / path).read_bytes().split(b"\n")

    def write(self, path: str, lines: list[bytes]) -> None:
        (self.source / path).write_bytes(b"\n".join(lines))

    def add_unused_field(self, copybook: str) -> None:
        lines = self.lines(copybook)
        last = max(at for at, line in enumerate(lines) if re.match(rb".{6} +(0[2-9]|[1-4]\d) ", line))
        self.write(
            copybook, [*lines[:last], b"           " + lines[last][7:].split()[0] + b" SPARE PIC X.", *lines[last:]]
        )

    def change_constant(self, generator: random.Random, paragraph: dict[str, Any]) -> bool:
        lines = self.lines(paragraph["file_path"])
        span = range(paragraph["start_line"] - 1, paragraph["end_line"])
        found = [(at, CONSTANT.search(lines[at], 7, 72)) for at in span if lines[at][6:7] == b" "]
        places = [(at, match.start(match.lastindex or 0)) for at, match in found if match]
        if places:
            at, column = generator.choice(places)
            digit = generator.choice([digit for digit in b"23456789" if digit != lines[at][column]])
            lines[at] = lines[at][:column] + bytes([digit]) + lines[at][column + 1 :]
            self.write(paragraph["file_path"], lines)
        return bool(places)


def show(label: str, counts: dict[str, tuple[int, int]]) -> None:
    print(f"| {label} | " + " | ".join(f"{counts[kind][0]} / {counts[kind][1]}" for kind in KINDS) + " |", flush=True)


def measure(estate: Estate, edits: int) -> None:
    print("| Computed / received by the server | " + " | ".join(KINDS) + " |\n| --- | --: | --: | --: | --: |")
    show("First run", estate.run())
    show("Nothing changed", estate.run())
    validation = estate.read("validation.json")
    programs = [file["file_path"] for file in validation["files"] if file["language"] == "cobol"]
    estate.write(programs[0], [b"", b"", *estate.lines(programs[0])])
    show(f"Blank lines at the top of {Path(programs[0]).name}", estate.run())
    users = {
        (item["definition"]["file_path"], use.split(".")[0])
        for item in validation["dictionary"]
        for use in item["used_in"]
    }
    copybook, count = Counter(path for path, _ in sorted(users) if path not in programs).most_common(1)[0]
    estate.add_unused_field(copybook)
    show(f"An unused field in {Path(copybook).name}, which {count} programs use", estate.run())

    ledger = estate.read("validation.json")["ledger"]
    paragraphs = [entry for entry in ledger if entry["kind"] == "paragraph" and entry["file_path"] in programs]
    generator = random.Random(1)
    generator.shuffle(paragraphs)
    costs: list[dict[str, tuple[int, int]]] = []
    for paragraph in paragraphs:
        if len(costs) < edits and estate.change_constant(generator, paragraph):
            costs.append(estate.run())
    for label, share in (("median", 0.5), ("95th percentile", 0.95), ("most", 1.0)):
        at = max(round(share * len(costs)) - 1, 0)
        ranked = {kind: [sorted(cost[kind][side] for cost in costs)[at] for side in (0, 1)] for kind in KINDS}
        show(f"One paragraph, {len(costs)} edits: {label}", {kind: (a, b) for kind, (a, b) in ranked.items()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("estate", type=Path)
    parser.add_argument("--binary", default="shallflow")
    parser.add_argument("--edits", type=int, default=100)
    parser.add_argument("--model", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1"
        settings = [f"base_url={url}", "model=counter", "embedding_model=counter"]
        flags = ["--extractor=llm", *(f"--set=llm.{setting}" for setting in settings)] if arguments.model else []
        source = shutil.copytree(arguments.estate, Path(folder) / "estate")
        measure(Estate(arguments.binary, source, Path(folder) / "out", flags), arguments.edits)
        server.shutdown()


if __name__ == "__main__":
    main()
