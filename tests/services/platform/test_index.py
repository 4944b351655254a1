"""`shallflow index`, and the four questions of its schema."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import pytest
from harness import ROOT, Platform, replace_in

SHOP = {
    "base.py": 'class Account:\n    """Holds money."""\n\n    def balance(self, day):\n        return 0\n',
    "savings.py": "from base import Account\n\n\nclass Savings(Account):\n    def interest(self):\n"
    "        return self.balance(1) * self.balance(2)\n\n\nclass Junior(Savings):\n    pass\n",
    "report.py": "from savings import Savings as S\n\n\ndef report():\n    return S().interest()\n\n\n"
    'def unused():\n    """it\'s }) RETURN 1 //"""\n\n\nreport()\n',
}
LABELS = "File|Class|Function|CallSite|ImportSite|Import"
CALLERS = """
    MATCH (f:Function {name: $name})
    MATCH (cs:CallSite)-[:RESOLVES_TO]->(f)
    OPTIONAL MATCH (caller_func:Function)-[:CONTAINS]->(cs)
    RETURN cs.start_line, cs.end_line, caller_func.name"""
DEAD_CODE = """
    MATCH (f:Function)
    WHERE NOT EXISTS { MATCH (cs:CallSite)-[:RESOLVES_TO]->(f) }
    RETURN f.name, f.file_id"""
DEPENDENTS = """
    MATCH (f:File {path: $path})
    MATCH (f)-[:CONTAINS]->(entity)
    MATCH (cs:CallSite)-[:RESOLVES_TO]->(entity)
    MATCH (caller_file:File)-[:CONTAINS*]->(cs)
    WHERE caller_file.path <> f.path
    RETURN DISTINCT caller_file.path"""
SUBCLASSES = """
    MATCH (c:Class {name: $name})
    MATCH path = (subclass:Class)-[:INHERITS_FROM*]->(c)
    RETURN subclass.name"""


@pytest.fixture
def folder(platform: Platform) -> Path:
    platform.cypher(f"MATCH (node:{LABELS}) DETACH DELETE node")
    folder = platform.estate("shop")
    for path, text in SHOP.items():
        (folder / path).write_text(text)
    return folder


def rows(platform: Platform, query: str, **parameters: str) -> list[Any]:
    return sorted((tuple(row.values()) for row in platform.cypher(query, **parameters)), key=str)


def dump(platform: Platform, with_times: bool) -> list[Any]:
    times = "" if with_times else ", created_at: null, last_updated: null, timestamp: null"
    return platform.cypher(
        f"MATCH (a:{LABELS}) OPTIONAL MATCH (a)-[edge]->(b) RETURN labels(a), a {{.*{times}}} AS node, type(edge), "
        f"edge {{.*{times}}} AS link, b.id ORDER BY node.id, type(edge), b.id"
    )


def test_the_four_queries_agree_with_query(platform: Platform, folder: Path) -> None:
    platform.command("index", folder, "--set=worker.page_size=9")

    def ask(*question: str) -> Any:
        return platform.command("query", folder, *question, "--json")["results"]

    def name(found: Any) -> str:
        return str(found["symbol"].split(".")[-1])

    for callee in ("balance", "INTCALC", "3000-CALC-FEE"):
        expected = [(found["start_line"], found["end_line"], name(found)) for found in ask("callers", callee)]
        assert rows(platform, CALLERS, name=callee) == sorted(expected, key=str) != []
    dead = {(name(found), f"shop:{found['file_path']}") for found in ask("dead-code")}
    entry_points = {("POSTTRAN", "shop:cbl/POSTTRAN.cbl"), ("ACCTINQ", "shop:cbl/ACCTINQ.cbl")}
    assert ("unused", "shop:report.py") in dead
    assert dead <= set(rows(platform, DEAD_CODE)) <= dead | entry_points
    for path in ("base.py", "savings.py", "cbl/INTCALC.cbl"):
        callers = [(found["file_path"],) for found in ask("dependents", path) if "CALLS" in found["through"]]
        assert rows(platform, DEPENDENTS, path=path) == callers != []
    subclasses = sorted((found["symbol"],) for found in ask("subclasses", "Account"))
    assert rows(platform, SUBCLASSES, name="Account") == subclasses == [("Junior",), ("Savings",)]


def test_the_schema_is_the_specified_one(platform: Platform, folder: Path) -> None:
    platform.command("index", folder)
    unique = rows(platform, "SHOW CONSTRAINTS YIELD labelsOrTypes, properties")
    assert all(([label], ["id"]) in unique for label in LABELS.split("|"))
    assert (["CallSite"], ["call_name", "call_module"]) in rows(
        platform, "SHOW INDEXES YIELD labelsOrTypes, properties"
    )
    method = "MATCH (c:Class)-[:CONTAINS]->(f {name: 'balance'}) RETURN c.docstring, f.is_method, f.class_id = c.id"
    assert rows(platform, method) == [("Holds money.", True, True)]
    assert rows(platform, "MATCH (:Function {name: 'interest'})-[c:CALLS]->(f) RETURN f.name, c.line_numbers") == [
        ("balance", [6])
    ]
    imports = "MATCH (:File {path: 'report.py'})-[:IMPORTS]->(i:Import) RETURN i.name, i.module, i.alias"
    assert rows(platform, imports) == [("Savings", "savings", "S")]
    site = "MATCH (:ImportSite {alias: 'S'})-[r:RESOLVES_TO]->(c:Class) RETURN c.name, r.score, r.timestamp IS NOT NULL"
    assert rows(platform, site) == [("Savings", 1.0, True)]


def test_running_again_changes_nothing_and_removes_what_left(platform: Platform, folder: Path) -> None:
    platform.command("index", folder, "--repository", "shop:2")
    platform.command("index", folder)
    before = dump(platform, with_times=True)
    again = platform.command("index", folder)
    assert dump(platform, with_times=True) == before
    assert all(again[part][count] == 0 for part in ("nodes", "relationships") for count in ("added", "changed"))
    (folder / "cbl/INTCALC.cbl").unlink()
    replace_in(folder / "savings.py", "class Junior(Savings)", "\nclass Junior")
    replace_in(folder / "base.py", '    """Holds money."""\n', "")
    assert platform.command("index", folder)["nodes"]["removed"] > 0
    assert rows(platform, "MATCH (f:File {name: 'INTCALC.cbl'}) RETURN f.repository") == [("shop:2",)]
    updated = dump(platform, with_times=False)
    platform.cypher(f"MATCH (node:{LABELS}) WHERE node.id STARTS WITH 'shop:' DETACH DELETE node")
    platform.command("index", folder)
    assert dump(platform, with_times=False) == updated


def test_the_manuals_questions_have_answers(platform: Platform, folder: Path) -> None:
    platform.command("index", folder)
    questions = (ROOT / "docs/code-index.md").read_text().split("```cypher")[1].split(";")[:-1]
    assert len(questions) == 4 and all(platform.cypher(question) for question in questions)
