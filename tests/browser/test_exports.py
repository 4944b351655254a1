"""The exports and the Markdown, read by tools that others made."""

import csv
import shutil
import subprocess
import sys
from pathlib import Path

import openpyxl  # type: ignore[import-untyped]
import pytest
from gherkin import Compiler, Parser
from harness import MARKUP_FILE, Project
from markdown_it import MarkdownIt
from reqif.parser import ReqIFParser  # type: ignore[import-untyped]

SEMICOLONS = "csv:Text - txt - csv (StarCalc):59,34,76"


def convert(path: Path, target: str, *flags: str) -> Path:
    """Opens a file in LibreOffice and saves it again."""
    folder = path.parent / "saved"
    profile = f"-env:UserInstallation={(path.parent / 'office').as_uri()}"
    command = ["soffice", profile, "--headless", *flags, "--convert-to", target, "--outdir", str(folder), str(path)]
    subprocess.run(command, check=True, capture_output=True)
    return folder / f"{path.stem}.{target.split(':')[0]}"


def test_the_workbook_has_five_sheets_with_filters_frozen_headers_and_no_formula(bank: Project) -> None:
    bank.run("export", "out", "--format", "xlsx", "--to", "rules.xlsx")
    workbook = openpyxl.load_workbook(bank.root / "rules.xlsx")
    assert workbook.sheetnames == ["Requirements", "Traceability", "Dictionary", "CRUD", "Functions"]
    for sheet in workbook:
        assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("B2", sheet.dimensions)
        assert all(cell.data_type != "f" for row in sheet for cell in row)
    statements = {row[0]: row[1] for row in list(workbook["Requirements"].values)[1:]}
    assert statements == {leaf["id"]: leaf["statement"] for leaf in bank.leaves()}
    assert workbook["Traceability"].max_row - 1 == sum(len(leaf["evidence"]) for leaf in bank.leaves())
    assert MARKUP_FILE in [cell.value for row in workbook["Dictionary"] for cell in row]
    assert list(workbook["CRUD"].values) == [("Program", "BANK.ACCOUNTS (data set)"), ("WDRAW", "RU")]


@pytest.mark.parametrize("target", ["xlsx", "ods", "xls", SEMICOLONS])
def test_a_review_survives_a_round_trip_through_libreoffice(bank: Project, target: str) -> None:
    kept, accepted, rejected, reworded = map(bank.id_of, ("loan grade", "code to 51", "code to 21", "alert(2)"))
    bank.run("review", "out", "accept", kept, "--by", "Åse")
    bank.run("export", "out", "--to", "rules.xlsx")
    workbook = openpyxl.load_workbook(bank.root / "rules.xlsx")
    sheet = workbook["Requirements"]
    answers = {
        accepted: ("accepted", None, "=1+1"),
        rejected: ("Rejected", None, 'Two lines;\nand "quotes", é'),
        reworded: (None, "A sum shall be refused.", None),
    }
    for row in sheet.iter_rows(min_row=2):
        for cell, answer in zip(row[3:6], answers.get(row[0].value, ()), strict=False):
            cell.value, cell.data_type = answer, "s"
    sheet.insert_rows(4)
    sheet.insert_rows(1, 2)
    sheet["A1"] = "Review of the bank"
    sheet.move_range(f"A3:A{sheet.max_row}", cols=sheet.max_column)
    workbook.save(bank.root / "edited.xlsx")

    assert "3 new decisions" in bank.run("review", "out", "import", convert(bank.root / "edited.xlsx", target))
    reviews = bank.reviews()
    statuses = {kept: "accepted", accepted: "accepted", rejected: "rejected", reworded: "reworded"}
    assert {rule: review["status"] for rule, review in reviews.items()} == statuses
    for rule, (_, wording, comment) in answers.items():
        (entry,) = reviews[rule]["history"]
        assert (entry.get("wording"), entry.get("comment")) == (wording, comment)


def test_libreoffice_runs_nothing_in_the_csv_and_its_copy_restores_the_review(bank: Project) -> None:
    rule = bank.id_of("alert(2)")
    bank.run("review", "out", "reject", rule, "--comment", "=1+1")
    bank.run("export", "out", "--to", "rules.csv")
    saved = convert(bank.root / "rules.csv", SEMICOLONS, "--infilter=CSV:44,34,76")
    with saved.open(newline="", encoding="utf-8-sig") as file:
        (row,) = (row for row in csv.DictReader(file, delimiter=";") if row["ID"] == rule)
    assert (row["Comment"], row["File"]) == ("'=1+1", f"'{MARKUP_FILE}")
    (bank.root / "out/review.jsonl").unlink()
    bank.run("review", "out", "import", saved)
    review = bank.reviews()[rule]
    assert (review["status"], review["history"][0]["comment"]) == ("rejected", "=1+1")


def test_reqif_is_valid_by_its_schema_and_loads_in_another_reader(bank: Project) -> None:
    bank.run("review", "out", "reword", bank.id_of("code to 21"), "Only <adults> & \x07 shall borrow.", "-m", "a\nb")
    bank.run("export", "out", "--format", "reqif", "--to", "rules.reqif")
    path = str(bank.root / "rules.reqif")
    reader = shutil.which("reqif", path=Path(sys.executable).parent) or "reqif"
    verdict = subprocess.run(
        [reader, "validate", "--use-reqif-schema", path], capture_output=True, text=True, check=False
    )
    assert "0 errors, 0 schema issues found, 0 semantic issues found" in verdict.stdout, verdict.stdout

    bundle = ReqIFParser.parse(path)
    content = bundle.core_content.req_if_content
    names = {definition.identifier: definition.long_name for definition in content.spec_types[0].attribute_definitions}
    found = {}
    for place in bundle.iterate_specification_hierarchy(content.specifications[0]):
        attributes = bundle.get_spec_object_by_ref(place.spec_object).attributes
        values = {names[attribute.definition_ref]: attribute.value for attribute in attributes}
        if place.level == 4:
            found[values["ReqIF.ForeignID"]] = values["ReqIF.Text"]
    assert found.keys() == {leaf["id"] for leaf in bank.leaves()}
    places = bundle.iterate_specification_hierarchy(content.specifications[1])
    objects = [bundle.get_spec_object_by_ref(place.spec_object) for place in places]
    ids = [it.value for one in objects for it in one.attributes if names[it.definition_ref] == "ReqIF.ForeignID"]
    assert sorted(ids) == sorted(rule["id"] for rule in bank.rules())
    assert "Only &lt;adults&gt; &amp;" in found[bank.id_of("code to 21")]
    assert "&lt;script&gt;alert(2)" in found[bank.id_of("alert(2)")]


def test_the_official_parser_reads_the_gherkin(bank: Project) -> None:
    document = Parser().parse(bank.run("export", "out", "--format", "gherkin"))
    cases = Compiler().compile({**document, "uri": "rules.feature"})
    scenarios = {case["tags"][0]["name"]: case["name"] for case in cases if len(case["tags"]) == 1}
    assert scenarios == {f"@{rule['id']}": rule["statement"] for rule in bank.rules()}
    rule = bank.id_of("<value>")
    boundaries = [case for case in cases if [tag["name"] for tag in case["tags"]] == [f"@{rule}", "@boundary"]]
    assert [[step["text"] for step in case["steps"][-2:]] for case in boundaries] == [
        ["the note count is 6", f"requirement {rule} does not apply"],
        ["the note count is 7", f"requirement {rule} does not apply"],
        ["the note count is 8", f"requirement {rule} applies"],
    ]


@pytest.mark.parametrize("name", ["requirements.md", "requirements-diff.md"])
def test_markdown_shows_source_text_as_it_is(bank: Project, name: str) -> None:
    bank.edit(MARKUP_FILE, "1000-CHECK-NOTE.", "1000-CHECK-NOTE.\n           IF NOTE-COUNT = 0 GOBACK.")
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse((bank.root / "out" / name).read_text())
    inline = [child for token in tokens for child in token.children or []]
    assert not {"html_block", "html_inline", "image"} & {token.type for token in tokens + inline}
    targets = [str(token.attrs["href"]) for token in inline if token.type == "link_open"]
    assert all(target.startswith(("#", "report/index.html#/source/")) for target in targets)
    text = "".join(token.content for token in inline)
    for literal in (MARKUP_FILE, "</script><script>alert(2)</script>", "**bold** _it_ `code` [a](b) <b>&amp;", "|a|"):
        assert literal in text
