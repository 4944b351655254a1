#!/usr/bin/env python3
"""Measures the Markdown of a run, or draws rules from it for a reader to grade."""

import argparse
import json
import random
import re
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

RULE = re.compile(r"\S+-[0-9a-f]{16}")
SOURCE = re.compile(rf" ?{RULE.pattern}( \[[^\]]*\])?")
ITEM = re.compile(r"( *)(?:-|\d+\.) (.*)")
VALUES = re.compile(r"(?m)^\| (?:Row|Offset) \|.*\n(?:\|.*\n)*")
CONDITION = ("If ", "Otherwise", "Depending on", "For each", "For the first", "Repeatedly", "At least once")


@dataclass
class Statement:
    """A line of the document that states rules, under the lines that hold its conditions."""

    rules: list[str]
    text: str
    conditions: list[str]

    def words(self) -> int:
        return len(self.text.split())

    def words_with_conditions(self) -> int:
        return self.words() + sum(len(condition.split()) for condition in self.conditions)


def statements(document: str) -> Iterator[Statement]:
    around: list[tuple[int, str]] = []
    for line in document.splitlines():
        if not line.strip():
            continue
        item = ITEM.fullmatch(line)
        depth = len(line) - len(line.lstrip())
        text = SOURCE.sub("", item[2] if item else line.replace("|", " ")).strip()
        around = [(above, words) for above, words in around if above < depth]
        if (item or line.lstrip().startswith("|")) and (rules := RULE.findall(line)):
            yield Statement(rules, text, [words for _, words in around if words.startswith(CONDITION)])
        if item:
            around.append((depth, text))


def pages(out: Path) -> list[str]:
    paths = [out / "summary.md", out / "requirements.md", *sorted(out.glob("requirements/*.md"))]
    return [path.read_text(encoding="utf-8") for path in paths if path.exists()]


def measure(out: Path) -> None:
    texts = pages(out)
    found = [statement for text in texts for statement in statements(text)]
    print(f"{sum(len(VALUES.sub('', text).split()) for text in texts):,} words, without tables of values and layouts")
    if found:
        long = sum(statement.words_with_conditions() > 60 for statement in found)
        print(f"{len(found):,} statements; the median has {statistics.median(map(Statement.words, found)):g} words")
        print(f"{long / len(found):.1%} pass 60 words with their conditions")


def draw(outs: list[Path], wanted: str, count: int, seed: int) -> None:
    rules = []
    for out in outs:
        validation = json.loads((out / "validation.json").read_text(encoding="utf-8"))
        cobol = {file["file_path"] for file in validation["files"] if file["language"] == "cobol"}
        own = (rule for rule in validation["requirements"] if rule["class"] == wanted and rule["file_path"] in cobol)
        rules += [(out, rule) for rule in own]
    for out, rule in random.Random(seed).sample(rules, min(count, len(rules))):
        lines = rule["evidence"][0]
        print(f"{out}\t{rule['id']}\t{lines['file_path']}:{lines['start_line']}-{lines['end_line']}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, nargs="+", help="the output folders of runs")
    parser.add_argument("--draw", choices=["business", "plumbing"], help="list COBOL rules of this class")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    if arguments.draw:
        draw(arguments.out, arguments.draw, arguments.count, arguments.seed)
        return
    for out in arguments.out:
        print(f"{out}:")
        measure(out)


if __name__ == "__main__":
    main()
