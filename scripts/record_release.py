#!/usr/bin/env python3
"""Records what a released binary writes, for the compatibility tests (docs/compatibility.md).

FOLDER holds the inputs: estate/, estate-before/, changed.toml and calls.sh. The rest of it is replaced.
Needs Chromium, the packages in tests/browser/requirements.txt, and what scripts/services needs.
"""

from __future__ import annotations

import argparse
import csv
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import zlib
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import openpyxl
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[1]
INPUTS = ("estate", "estate-before", "changed.toml", "calls.sh")
# The report is drawn anew by each run, and a .gitignore would keep the caches out of git.
LEFT_OUT = shutil.ignore_patterns("report", ".gitignore", ".gitattributes", "lock", "*.lock")
# That of the model in tests/product/llm/server.rs, whose vectors will stand beside these.
DIMENSIONS = 64


class Model(ThreadingHTTPServer):
    """A model that restates each draft, and keeps a hash of each question."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.questions: set[str] = set()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def answer(self, body: str) -> dict[str, Any]:
        request = json.loads(body)
        self.questions |= {hashlib.sha256(text.encode()).hexdigest() for text in request.get("input", [body])}
        if "input" in request:
            return {"data": [{"index": at, "embedding": vector(text)} for at, text in enumerate(request["input"])]}
        prompt = "\n".join(message["content"] for message in request["messages"])
        content = "" if request["model"] == "mute" else json.dumps(reply(prompt, request["model"]))
        return {"choices": [{"message": {"content": content}, "finish_reason": "stop"}]}

    def write_questions(self, path: Path) -> None:
        path.write_text("".join(f"{question}\n" for question in sorted(self.questions)))
        self.questions.clear()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        assert isinstance(self.server, Model)
        body = json.dumps(self.server.answer(self.rfile.read(int(self.headers["Content-Length"])).decode())).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


def vector(text: str) -> list[int]:
    slots = [zlib.crc32(word.encode()) % DIMENSIONS for word in text.split()]
    return [slots.count(slot) for slot in range(DIMENSIONS)]


def reply(prompt: str, model: str) -> dict[str, Any]:
    if prompt.startswith("You name"):
        fields = re.findall(r'^(\d+) field\| (\S+) \| now "(.*?)"', prompt, re.M)
        return {"names": [{"number": int(at), "name": name, "words": f"own {now}"} for at, name, now in fields]}
    if prompt.startswith("You write"):
        claims = [
            {"rule": int(rule), "when": json.loads(when), "then": json.loads(then), "confidence": 0.9}
            for rule, when, then in re.findall(r"^Rule (\d+), lines \S+\nwhen: (.*)\nthen: (.*)$", prompt, re.M)
        ]
        return {"claims": claims, "remarks": [{"rules": [1], "text": "It governs a loan."}]}
    if prompt.startswith("You sum"):
        sources = [int(number) for number in re.findall(r"^(\d+)\|", prompt, re.M)]
        return {"summaries": [{"statement": "The library shall lend books.", "sources": sources, "assumption": False}]}
    verdict = "not_supported" if model == "doubter" else "entailed"
    said = {"reason": "So they read.", "verdict": "consistent" if prompt.startswith("You compare") else verdict}
    return {"verdicts": [said | {"number": int(at)} for at in re.findall(r"^(?:Claim|Pair) (\d+), ", prompt, re.M)]}


class Desk:
    """A scratch folder with the inputs, and nothing in the environment but the binary and the model."""

    def __init__(self, folder: Path, inputs: Path, binary: Path, model: Model) -> None:
        self.folder = folder
        self.environment = {"PATH": f"{binary.parent}:{os.environ['PATH']}", "OAI_BASE_URL": model.url}
        shutil.copytree(inputs, folder)

    def execute(self, *command: str) -> str:
        done = subprocess.run(command, cwd=self.folder, env=self.environment, capture_output=True, text=True)
        if done.returncode != 0:
            sys.exit(f"error: {' '.join(command)} failed\n{done.stderr[-3000:]}")
        return done.stdout

    def run(self, *arguments: str) -> str:
        return self.execute("shallflow", *arguments)

    def id_of(self, program: str, words: str) -> str:
        leaves = json.loads((self.folder / "out/validation.json").read_text())["requirements"]
        (leaf,) = (leaf for leaf in leaves if leaf["program"] == program and words in leaf["statement"])
        return str(leaf["id"])

    def decide(self, action: str, program: str, words: str, *rest: str) -> None:
        self.run("review", "out", action, self.id_of(program, words), *rest, "--by", "Ada")


def spellings(desk: Desk, command: list[str]) -> Iterator[str]:
    """Lines that between them hold each command, each form of each flag, and each value that the help lists."""
    page = desk.run(*command, "-h")
    # Any operand will do, and `completions` takes only a shell.
    usage = page.split("Usage: ")[1].splitlines()[0]
    operands = [word for word in re.sub(r"--\S+ <\w+>", "", usage).split() if re.fullmatch(r"<\w+>(\.\.\.)?", word)]
    named = [word for word in usage.split()[1:] if word in command]
    after_name = usage.split(f" {named[-1]} ")[-1] if named else ""
    command = [*command, *("bash" for word in operands if word != "<COMMAND>" and word in after_name)]
    flags = []
    for short, long, takes, about in re.findall(r"^ +(?:(-\w), )?(--[\w-]+)( <\S+>)?(.*(?:\n {10,}.*)*)", page, re.M):
        listed = re.search(r"\[possible values: (.*?)\]", about)
        values = [f" {value}" for value in listed[1].split(", ")] if listed else [" 1" if takes else ""]
        if long not in ("--help", "--version"):
            flags.append([name + value for name in (long, short) if name for value in values])
    for turn in range(max(map(len, flags))):
        yield " ".join([*command, *(forms[turn] for forms in flags if turn < len(forms))])
    if commands := re.search(r"^Commands:\n((?:  .*\n)+)", page, re.M):
        for name in re.findall(r"^  ([a-z-]+)", commands[1], re.M):
            yield from spellings(desk, [*command, name]) if name != "help" else ()


def review(desk: Desk) -> None:
    """Two runs with an edit between them, and a decision in each status."""
    shutil.copytree(desk.folder / "estate", desk.folder / "edited")
    shutil.copytree(desk.folder / "estate-before", desk.folder / "edited", dirs_exist_ok=True)
    desk.run("extract", "edited", "--out", "out")
    desk.decide("accept", "RENEW", "to 81")
    desk.decide("accept", "RENEW", "is 97", "-m", "For staff")
    (desk.folder / "out-before").mkdir()
    shutil.copy(desk.folder / "out/validation.json", desk.folder / "out-before")
    desk.run("extract", "estate", "--out", "out")
    desk.decide("accept", "RENEW", "to 82", "-m", 'Så står det, with "quotes"')
    desk.decide("reject", "RENEW", "to 83", "-m", "The shelf is gone")
    desk.decide("reword", "RETURNS", "to 0.15", "The first week shall cost 0.15 a day.")
    desk.decide("accept", "RENEW", "to 86")
    desk.decide("comment", "RETURNS", "to 14", "Ask the desk")
    desk.decide("accept", "RENEW", "to 84")
    desk.decide("reopen", "RENEW", "to 84")


def fill_in_sheets(desk: Desk) -> None:
    """Exports that hold the decisions so far, and some that were made in the sheet and not yet imported."""
    cells = {
        desk.id_of("RETURNS", "to 0.35"): {"Decision": "accepted", "Comment": "=Børn, too", "Reviewer": "Ben"},
        desk.id_of("RESERVE", "to 84"): {"New wording": "Three months late shall bar a reader.", "Reviewer": "Ben"},
    }
    desk.run("export", "out", "--to", "sheet.csv")
    with (desk.folder / "sheet.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    with (desk.folder / "sheet.csv").open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(row | cells.get(row["ID"], {}) for row in rows)

    desk.run("export", "out", "--to", "exported.xlsx")
    book = openpyxl.load_workbook(desk.folder / "exported.xlsx")
    headings, *lines = book["Requirements"].iter_rows()
    column = {cell.value: index for index, cell in enumerate(headings)}
    (line,) = (line for line in lines if line[column["ID"]].value == desk.id_of("RETURNS", "to 0.65"))
    for heading, value in {"Decision": "rejected", "Comment": "Too dear", "Reviewer": "Cy"}.items():
        line[column[heading]].value = value
    book.save(desk.folder / "sheet.xlsx")


def decide_in_the_report(desk: Desk) -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for program, words, button in (("RENEW", "to 56", "Accept"), ("RESERVE", "to 83", "Reject")):
            page.goto(f"{(desk.folder / 'out/report/index.html').as_uri()}#/rule/{desk.id_of(program, words)}")
            page.reload()
            page.get_by_label("Comment").fill(f"Seen in {program}")
            page.get_by_label("Your name").fill("Dee")
            page.get_by_role("button", name=button).click()
        with page.expect_download() as download:
            page.get_by_role("button", name="Save to a file").click()
        download.value.save_as(desk.folder / "decisions.jsonl")


def record_stored(desk: Desk, model: Model, folder: Path) -> None:
    review(desk)
    fill_in_sheets(desk)
    decide_in_the_report(desk)
    models = ("--set=llm.model=writer", "--set=llm.embedding_model=embedder")
    desk.run("extract", "estate", "--out", "out-llm", "--extractor", "llm", *models)
    model.write_questions(folder / "questions.txt")
    for name in ("out", "out-before", "out-llm"):
        shutil.copytree(desk.folder / name, folder / name, ignore=LEFT_OUT)
    (folder / "reviews.json").write_text(desk.run("review", "out", "list", "--json"))
    for name in ("exported.xlsx", "sheet.csv", "sheet.xlsx", "decisions.jsonl"):
        shutil.copy(desk.folder / name, folder)
        desk.run("review", "out", "import", name)
    (folder / "reviews-imported.json").write_text(desk.run("review", "out", "list", "--json"))
    (folder / "settings.toml").write_text(desk.run("settings"))


def record_worker(binary: Path, model: Model, folder: Path) -> None:
    python = subprocess.run([ROOT / "scripts/services", "python"], stdout=subprocess.PIPE, text=True, check=True)
    command = [python.stdout.strip(), str(ROOT / "tests/services/platform/released.py"), str(folder), model.url]
    subprocess.run(command, env={**os.environ, "SHALLFLOW": str(binary)}, check=True)
    model.write_questions(folder / "worker/questions.txt")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path, help="the release's binary, named shallflow")
    parser.add_argument("folder", type=Path, help="such as tests/product/compatibility/releases/NAME")
    arguments = parser.parse_args()
    binary, folder, model = arguments.binary.absolute(), arguments.folder.resolve(), Model()
    if binary.name != "shallflow" or not binary.is_file():
        parser.error(f"{binary} is not a file named shallflow")
    if missing := [name for name in INPUTS if not (folder / name).exists()]:
        parser.error(f"{folder} has no {missing[0]}; copy the last release's folder to start from")
    for path in (path for path in folder.iterdir() if path.name not in INPUTS):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    with tempfile.TemporaryDirectory() as scratch:
        calls, stored = (Desk(Path(scratch, name), folder, binary, model) for name in ("calls", "stored"))
        record_stored(stored, model, folder)
        (folder / "flags.txt").write_text("".join(f"{line}\n" for line in spellings(calls, [])))
        calls.execute("sh", "-ex", "calls.sh")
        shutil.copytree(calls.folder / "json", folder / "json")
    model.questions.clear()
    record_worker(binary, model, folder)


if __name__ == "__main__":
    main()
