"""Prints the make-up of COBOL estates side by side, as a Markdown table.

    python benches/calibrate.py CardDemo=carddemo/app GenApp=genapp/base Generated=estate

It counts words in fixed-format source and uses none of shallflow, so it also checks the generator from outside.
"""

import re
import statistics
import sys
from collections import Counter
from pathlib import Path

WORD = r"(?<![\w-])(?:{})(?![\w-])"
STATEMENTS = {
    "Paragraphs": r"(?m)^ {0,3}[A-Z0-9][\w-]*\s*\.\s*$",
    "IF and WHEN": WORD.format("IF|WHEN"),
    "MOVE and SET": WORD.format("MOVE|SET"),
    "Arithmetic": WORD.format("ADD|SUBTRACT|MULTIPLY|DIVIDE|COMPUTE"),
    "PERFORM": WORD.format("PERFORM"),
    "GO TO": WORD.format(r"GO\s+TO"),
    "CALL, LINK and XCTL": WORD.format("CALL|LINK|XCTL"),
}
COPY = re.compile(WORD.format("COPY|INCLUDE") + r"\s+'?([\w-]+)")
LITERAL = re.compile(r"'[^'\n]*'|\"[^\"\n]*\"")


def read(folder: Path, suffix: str) -> dict[str, list[str]]:
    paths = (path for path in sorted(folder.rglob("*")) if path.suffix.lower() == suffix)
    return {path.stem.upper(): path.read_text("latin-1").upper().splitlines() for path in paths}


def code(lines: list[str]) -> list[str]:
    return [line[7:72] for line in lines if line[6:7] not in "*/" and line[7:72].strip()]


def describe(folder: Path) -> dict[str, str]:
    programs, copybooks = read(folder, ".cbl"), read(folder, ".cpy")
    if len(programs) < 2:
        sys.exit(f"{folder}: fewer than two .cbl files")
    sizes = [len(lines) for lines in programs.values()]
    total = sum(sizes)
    texts = ["\n".join(code(lines)) for lines in programs.values()]
    procedures = "\n".join(LITERAL.sub("''", text).partition("PROCEDURE DIVISION")[2] for text in texts)
    copied = Counter(name for text in texts for name in COPY.findall(text) if name in copybooks)
    copied_lines = sum(len(copybooks[name]) * count for name, count in copied.items())
    tests = [" ".join(test.split()) for text in texts for test in re.findall(r"(?m)^\s*(?:IF|WHEN) .*", text)]
    per_thousand = {
        f"{name}, per 1,000 lines": f"{1000 * len(re.findall(pattern, procedures)) / total:.0f}"
        for name, pattern in STATEMENTS.items()
    }
    return {
        "Programs": f"{len(programs):,}",
        "Lines in a program: median": f"{statistics.median(sizes):,.0f}",
        "Lines in a program: 90th percentile": f"{statistics.quantiles(sizes, n=10)[-1]:,.0f}",
        "Lines in a program: most": f"{max(sizes):,}",
        "Comment and blank lines": f"{1 - sum(text.count(chr(10)) + 1 for text in texts) / total:.0%}",
        "Lines copied in, per line": f"{copied_lines / total:.2f}",
        "Programs with the commonest copybook": f"{max(copied.values(), default=0) / len(programs):.0%}",
        **per_thousand,
        "IF and WHEN lines that are distinct": f"{len(set(tests)) / len(tests):.0%}",
    }


def main() -> None:
    named = (argument.partition("=") for argument in sys.argv[1:])
    estates = {name: describe(Path(folder or name)) for name, _, folder in named}
    if not estates:
        sys.exit(__doc__)
    print("| |", " | ".join(estates), "|\n| --- |" + " ---: |" * len(estates))
    for measure in next(iter(estates.values())):
        print(f"| {measure} |", " | ".join(estate[measure] for estate in estates.values()), "|")


if __name__ == "__main__":
    main()
