"""`shallflow mcp`, asked by the protocol's own Python client."""

import asyncio
import re
import shutil
import subprocess
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pytest
from harness import BINARY, Project
from mcp import Client, StdioServerParameters


def converse(project: Project, talk: Callable[[Client], Awaitable[None]], mode: str = "auto") -> None:
    async def session() -> None:
        server = StdioServerParameters(command=str(BINARY), args=["mcp", "out"], cwd=project.root)
        async with Client(server, mode=mode) as client:
            await talk(client)

    # Playwright's event loop may be running in this thread.
    with ThreadPoolExecutor() as threads:
        threads.submit(asyncio.run, session()).result()


async def ask(client: Client, tool: str, fails: bool = False, **arguments: Any) -> str:
    result = await client.call_tool(tool, arguments)
    (content,) = result.content
    assert result.is_error == fails, content.text
    assert len(content.text.encode()) < 8_200
    return str(content.text)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_from_a_question_to_a_function_its_rule_and_its_lines(example: Project, mode: str) -> None:
    shutil.rmtree(example.root / "src")

    async def talk(client: Client) -> None:
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == [
            "summary",
            "search",
            "show",
            "lineage",
            "impact",
            "compare",
            "examples",
        ]
        assert all(tool.annotations.read_only_hint and tool.description for tool in tools)
        assert f"{len(example.rules())} business rules" in await ask(client, "summary")
        kind, function = (await ask(client, "search", words="How are the transactions posted?")).split()[:2]
        assert kind == "function"
        chapter = await ask(client, "show", name=function)
        refusal = next(line for line in chapter.splitlines() if "overdraft" in line and "51" in line)
        rule = await ask(client, "show", name=re.findall(r"POSTTRAN-[0-9a-f]+", refusal)[0])
        assert re.search(r"Its lines are cbl/POSTTRAN\.cbl:\d+", rule)
        assert re.search(r"\n +\d+ +MOVE 51 TO", rule)
        assert "VALUE 500.00" in rule

    converse(example, talk, mode)


def test_lineage_impact_and_compare_are_the_shell_s_without_the_source(example: Project) -> None:
    (example.root / "src/cpy").rename(example.root / "library")
    example.extract("-I", "library")
    names = ["ACCT-BAL", "WDR-AMT", "BANKLIM", "INTCALC"]
    asked = [(tool, name) for tool in ("lineage", "impact") for name in names]
    expected = [example.run("query", "src", *question, "--all", "-I", "library") for question in asked]
    shutil.rmtree(example.root / "src")

    async def talk(client: Client) -> None:
        for (tool, name), text in zip(asked, expected, strict=True):
            pages = [await ask(client, tool, name=name, all=True)]
            while "call again" in pages[-1]:
                pages.append(await ask(client, tool, name=name, all=True, page=len(pages) + 1))
            assert "".join(re.sub(r"\nPage \d+ of .*", "", page) for page in pages) == text
        assert "would be cut" in await ask(client, "impact", name="ACCT-BAL", widen=2)
        compared = await ask(client, "compare", old="INTCALC", new="ACCTINQ")
        assert compared == example.run("compare", "out", "INTCALC", "ACCTINQ")

    converse(example, talk)


def test_a_new_run_and_a_new_decision_are_noticed(bank: Project) -> None:
    async def talk(client: Client) -> None:
        assert "less than 18" in await ask(client, "search", words="21")
        bank.edit("LOAN.cbl", "< 18", "< 25")
        answer = await ask(client, "search", words="21")
        assert "published again" in answer
        assert "less than 25" in answer
        bank.run("review", "out", "reject", bank.id_of("code to 21"))
        answer = await ask(client, "search", words="21")
        assert "rejected" in answer
        assert "published again" not in answer

    converse(bank, talk)


def test_a_rule_s_examples_are_given_until_its_program_changes(bank: Project) -> None:
    bank.run("examples", "src", "--out", "out", "--program", "LOAN")
    rule = bank.id_of("code to 22")

    async def talk(client: Client) -> None:
        assert re.search(rf"of {rule}\n  Given: .*\n  Then: .* = 22", await ask(client, "examples", name=rule))
        bank.edit("LOAN.cbl", "MOVE 21", "MOVE 23")
        answer = await ask(client, "examples", name="LOAN")
        assert "its source has changed" in answer
        assert "Given" not in answer

    converse(bank, talk)


def test_a_long_reply_comes_in_pages(example: Project) -> None:
    async def talk(client: Client) -> None:
        first, second = [await ask(client, "search", words="account", page=page) for page in (1, 2)]
        assert "Hits 1 to 10 of" in first
        assert "call again with page=2" in first
        assert "Hits 11 to 20 of" in second
        whole = example.run("show", "out", "POSTTRAN.cbl:1-999")
        start, rest = [await ask(client, "show", name="POSTTRAN.cbl:1-999", page=page) for page in (1, 2)]
        assert start.split("\nPage 1 of 2.")[0] + rest == whole

    converse(example, talk)


def test_a_bad_request_says_what_to_do(bank: Project) -> None:
    bank.extract("--set", "report.include_source=false")
    requests: list[tuple[str, dict[str, Any], str]] = [
        ("find", {}, "the tools are summary, search"),
        ("search", {}, "words must be some text"),
        ("search", {"query": "loan"}, "it takes words, kind"),
        ("search", {"words": "loan", "kind": "job"}, "one of function, program"),
        ("summary", {"page": 0}, "a whole number from 1"),
        ("summary", {"page": 9}, "only 1 page"),
        ("show", {"name": "NOTHING"}, "search for it"),
        ("show", {"name": "../src/LOAN.cbl:1-9"}, "search for it"),
        ("compare", {"old": "LOAN", "new": "LOAM"}, "it has LOAN"),
        ("lineage", {"name": "ACCT-BAL"}, "report.include_source"),
        ("examples", {"name": "LOAN"}, "shallflow examples"),
    ]

    async def talk(client: Client) -> None:
        for tool, arguments, advice in requests:
            assert advice in await ask(client, tool, fails=True, **arguments)
        assert "MOVE 51" not in await ask(client, "show", name=bank.id_of("code to 51"))

    converse(bank, talk)


def test_it_ends_with_its_input_and_refuses_a_folder_without_a_run(bank: Project) -> None:
    for folder, status, said in [("out", 0, ""), ("src", 2, "holds no validation.json")]:
        done = subprocess.run(
            [BINARY, "mcp", folder], cwd=bank.root, input="", capture_output=True, text=True, check=False
        )
        assert (done.returncode, done.stdout) == (status, "")
        assert said in done.stderr
