"""When a leaf of validation.json agrees with a label: on its lines, condition, values and outcome."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal, InvalidOperation
from typing import Any

Json = dict[str, Any]
Operand = frozenset[str]
"""The ways to name one value: a constant has its name and its value."""

MIRRORED = {"=": "=", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
BLANKS = ("''", "LOW-VALUES")
# The words of a test in `logic`, with what a label calls it when it holds and when it does not.
OUTCOMES = [
    (r"^access to .* succeeds$", ["success", "found"], []),
    (r"^no matching ", ["not found"], ["found"]),
    (r"^no data is passed in$", ["EIBCALEN = 0"], []),
    (r" has an entry where ", ["found"], ["not found"]),
    (r" already exists ", ["duplicate"], []),
    (r"^the end of .* is reached$", ["end of data"], []),
]


@dataclass
class Label:
    lines: list[int]
    then: list[str]
    when: list[str] = field(default_factory=list)
    values: list[str] = field(default_factory=list)
    corrected: str = ""


class Leaf:
    def __init__(self, requirement: Json, aliases: dict[str, set[str]]) -> None:
        """`aliases` gives the names in the source for each target in `logic`."""
        own, logic = requirement["evidence"][0], requirement["logic"]
        self.first: int = own["start_line"]
        self.last: int = own["end_line"]
        self.is_copied: bool = own["file_path"] != requirement["file_path"]
        self.statement: str = requirement["statement"]
        self.tests = list(single_tests({"all": [*logic.get("given", []), logic.get("when", {"all": []})]}))
        self.effects: list[Json] = logic["then"]
        self.aliases = aliases


def literal(text: str) -> str:
    """One spelling for 0, 00 and '0.0'."""
    try:
        return f"{Decimal(text).normalize():f}"
    except InvalidOperation:
        return f"'{text.rstrip()}'"


def operands(term: Json) -> list[Operand]:
    match term:
        case {"number": text} | {"text": text}:
            return [frozenset([literal(text)])]
        case {"field": named}:
            value = operands(named["value"]) if "value" in named else []
            return [frozenset([named["name"].upper()]).union(*value)]
        case {"arithmetic": [left, _, right]}:
            return operands(left) + operands(right)
        case {"stored": stored}:
            return operands(stored["value"])
        case {"truth": _}:
            return []
    inner = [operand for part in term["other"].get("operands", []) for operand in operands(part)]
    return inner or [frozenset([term["other"]["text"].upper()])]


def single_tests(clause: Json) -> Iterator[Json]:
    """Each comparison and other test, with an 88-level as comparisons with its values."""
    match clause:
        case {"all": parts} | {"any": parts}:
            for part in parts:
                yield from single_tests(part)
        case {"earlier": inner}:
            yield from single_tests(inner)
        case {"state": state}:
            for ends in state["values"]:
                relations = {(1, True): ["="], (1, False): ["!="], (2, True): [">=", "<="], (2, False): ["<", ">"]}
                for relation, end in zip(relations[len(ends), state["holds"]], ends, strict=True):
                    yield {"compare": [state["subject"], relation, end]}
        case {"other": {"operands": [_, {"truth": sought}], "holds": True}}:
            yield clause
            yield from single_tests(sought["clause"])
        case _:
            yield clause


def labelled_operands(text: str) -> set[str]:
    words = re.findall(r"'[^']*'|\S+", text)
    return {literal(word.strip("'")) if re.fullmatch(r"'.*'|[\d.]+", word) else word for word in words}


def is_side(wanted: set[str], term: Json) -> bool:
    """A label leaves out subscripts and positions, but no operand of a calculation."""
    found = operands(term)
    is_complete = "other" in term or all(operand & wanted for operand in found)
    return is_complete and wanted <= frozenset().union(*found)


def is_comparison(form: str, test: Json) -> bool:
    parts = re.fullmatch(r"(.+?) (=|!=|<=?|>=?) (.+)", form)
    if not parts or "compare" not in test:
        return False
    left, relation, right = test["compare"]
    one, other = labelled_operands(parts[1]), labelled_operands(parts[3])
    return (relation == parts[2] and is_side(one, left) and is_side(other, right)) or (
        relation == MIRRORED[parts[2]] and is_side(one, right) and is_side(other, left)
    )


def is_test(form: str, test: Json) -> bool:
    if blank := re.fullmatch(r"(\S+) is (blank|filled)", form):
        return any(is_comparison(f"{blank[1]} {'=' if blank[2] == 'blank' else '!='} {end}", test) for end in BLANKS)
    if key := re.fullmatch(r"(not )?key DFH(\S+)", form):
        return is_comparison(f"EIBAID {'!=' if key[1] else '='} '{key[2]}'", test)
    if other := test.get("other"):
        names = [yes if other["holds"] else no for words, yes, no in OUTCOMES if re.search(words, other["text"])]
        return any(form in forms for forms in names)
    return is_comparison(form, test)


def values_of(effect: Json) -> set[str]:
    return set().union(*operands(effect["value"])) if "value" in effect else set()


def is_outcome(form: str, effect: Json, leaf: Leaf) -> bool:
    kind, _, target = form.partition(" ")
    if kind == "show" and effect["kind"] == "report":
        return target in values_of(effect)
    if effect["kind"] != {"copy": "set"}.get(kind, kind):
        return False
    found = effect.get("target", "")
    return not target or target in {found.upper(), *leaf.aliases.get(found, [])}


def has_value(value: str, effect: Json) -> bool:
    if re.fullmatch(r"[\d.]+", value):
        return literal(value) in values_of(effect)
    return any(value in text for text in [*values_of(effect), effect["text"]])


def overlaps(label: Label, leaf: Leaf) -> bool:
    return not leaf.is_copied and leaf.first <= label.lines[1] and label.lines[0] <= leaf.last


def faults(label: Label, leaf: Leaf) -> list[str]:
    """What the label holds and the leaf does not."""
    lacking = [
        f"no test {wanted}"
        for wanted in label.when
        if not any(is_test(form, test) for form in wanted.split(" | ") for test in leaf.tests)
    ]
    lacking += [
        f"no outcome {wanted}"
        for wanted in label.then
        if not any(is_outcome(form, effect, leaf) for form in wanted.split(" | ") for effect in leaf.effects)
    ]
    return lacking + [
        f"no value {value}" for value in label.values if not any(has_value(value, effect) for effect in leaf.effects)
    ]


def pair_up(labels: list[Label], leaves: list[Leaf]) -> dict[int, int]:
    """A largest one-to-one matching (Kuhn's algorithm): the index of each matched label, by that of its leaf."""
    agreeing = [
        [index for index, leaf in enumerate(leaves) if overlaps(label, leaf) and not faults(label, leaf)]
        for label in labels
    ]
    pairs: dict[int, int] = {}

    def place(label: int, tried: set[int]) -> bool:
        for leaf in agreeing[label]:
            if leaf not in tried:
                tried.add(leaf)
                if leaf not in pairs or place(pairs[leaf], tried):
                    pairs[leaf] = label
                    return True
        return False

    for label in range(len(labels)):
        place(label, set())
    return pairs
