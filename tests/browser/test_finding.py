"""Search, going back, and following a job, a transaction or a line to what it is."""

import json
import random
from pathlib import Path
from urllib.parse import urlencode

import pytest
from harness import Project, go_back, open_view
from playwright.sync_api import Page, expect

# The kind and the name of each result, as the shell gives them.
RESULTS = """() => [...document.querySelectorAll(".result")].map((result) => {
    const kind = result.querySelector(".badge.kind")?.textContent.replace("job", "program") ?? "rule";
    const link = result.querySelector(kind === "rule" ? "a.id" : "a");
    const isInAddress = ["function", "table"].includes(kind);
    const address = new URL(link.hash.slice(1), "file:///");
    return [kind, isInAddress ? address.searchParams.get("name") ?? address.pathname.split("/")[2] : link.textContent];
})"""


def program(name: str, procedure: str, data: str = "") -> str:
    return (
        f">>SOURCE FREE\nIDENTIFICATION DIVISION.\nPROGRAM-ID. {name}.\nDATA DIVISION.\n{data}"
        "LINKAGE SECTION.\n01 SALE. 05 AMOUNT PIC 9(4). 05 FEE PIC 9(4).\n"
        f"PROCEDURE DIVISION USING SALE.\n{procedure}\n"
    )


def in_page(page: Page, words: str) -> list[list[str]]:
    page.get_by_label("Words, a name, a number or an id").fill(words)
    expect(page.locator(".results")).not_to_have_attribute("aria-busy", "true")
    return list(page.evaluate(RESULTS))


def in_shell(project: Project, words: str) -> tuple[list[list[str]], int]:
    answer = json.loads(project.run("search", "out", "--json", "--limit", "50", "--", words))
    return [[hit["kind"], hit["name"]] for hit in answer["results"]], answer["total"]


def assert_agree(page: Page, project: Project, questions: list[str]) -> None:
    open_view(page, project, "search")
    found = 0
    for words in questions:
        hits, total = in_shell(project, words)
        assert in_page(page, words) == hits, words
        counts = page.get_by_role("status").inner_text().split(".")[0].split(", ")
        assert sum(int(count.split()[0].replace(",", "")) for count in counts if count != "Nothing found") == total
        found += total > 0
    assert found > len(questions) / 2


def test_the_page_and_the_shell_rank_alike(page: Page, example: Project) -> None:
    rules, chance = example.rules(), random.Random(21)
    example.run("review", "out", "reword", rules[3]["id"], "Überziehung: the 患者 may not go below 1,250.50.")
    plumbing = next(leaf["id"] for leaf in example.leaves() if leaf["class"] == "plumbing")
    questions = [
        *("ACCT-BAL", "acct", "POSTTRAN.ACCT-BAL", "WDR", "2000-", "overdr", "paid withdrawals", "INTCALC", "the"),
        *("how is the interest calculated?", "0500.0", "0.75", "-500", "'G'", "...", "limit zebra", "nightly.jcl"),
        *("überziehung", "患者", "1250.5", plumbing, plumbing[-16:], rules[0]["id"][:-11].lower(), "account file"),
        *(
            " ".join(chance.sample(rule["statement"].split(), chance.randint(1, 5)))
            for rule in chance.sample(rules, 16)
        ),
    ]
    assert_agree(page, example, questions)


@pytest.fixture(scope="session")
def generated(tmp_path_factory: pytest.TempPathFactory) -> Project:
    project = Project(tmp_path_factory.mktemp("generated"))
    project.run("bench", "--lines", "30000", "--generate", "src")
    project.extract("--set", "report.max_pictures=3", "--set", "cobol.run_rules=false")
    return project


def test_over_many_shards_the_order_and_the_count_are_the_shell_s(page: Page, generated: Project) -> None:
    assert len(list(generated.root.glob("out/report/data/rules-*"))) > 1
    rules = random.Random(1).sample(generated.rules(), 4)
    assert_agree(page, generated, [" ".join(rule["statement"].split()[-size:]) for size, rule in enumerate(rules, 1)])


def test_a_rewording_is_found_before_it_is_imported(page: Page, bank: Project) -> None:
    rule = bank.id_of("code to 21")
    open_view(page, bank, f"rule/{rule}")
    page.get_by_role("button", name="Reword").click()
    page.get_by_label("New wording").fill("No loan shall go to a minor.")
    page.get_by_role("button", name="Reword").click()
    open_view(page, bank, f"search?{urlencode({'q': 'minors'})}")
    expect(page.locator(".result .id")).to_have_text([rule])


def test_back_returns_to_a_result_of_a_later_page_and_shows_its_decision(page: Page, generated: Project) -> None:
    open_view(page, generated, "search")
    page.get_by_role("button", name="Show more").click()
    left = page.locator(".result").nth(80)
    left.scroll_into_view_if_needed()
    before = left.bounding_box()
    left.locator("a.statement").click()
    page.get_by_role("button", name="Accept").click()
    go_back(page)
    expect(left.locator(".badge")).to_have_text("accepted")
    expect(left.locator("a.statement")).to_be_focused()
    after = left.bounding_box()
    assert before and after and after["y"] == pytest.approx(before["y"], abs=10)


def test_back_returns_to_a_line_far_down_a_long_file(page: Page, tmp_path: Path) -> None:
    project = Project(tmp_path)
    tests = "".join(f"IF AMOUNT = {at} MOVE {at} TO FEE ELSE ADD 1 TO FEE END-IF\n*>\n*>\n*>\n" for at in range(300))
    project.write({"LONG.cbl": program("LONG", f"{tests}GOBACK.")})
    project.extract("--set", "cobol.run_rules=false")
    open_view(page, project, "source/LONG.cbl?lines=900")
    page.mouse.wheel(0, 700)
    line = page.locator(".line", has_text="MOVE 230 TO")
    line.locator(".margin a").first.focus()
    page.wait_for_function(
        "() => new Promise((done) => { const y = scrollY; setTimeout(() => done(y === scrollY), 300) })"
    )
    before = line.bounding_box()
    page.keyboard.press("Enter")
    expect(page.locator(".requirement")).to_be_visible()
    go_back(page)
    expect(line).to_be_in_viewport()
    assert line.bounding_box() == pytest.approx(before, abs=2)


def test_a_step_of_a_chapter_leads_to_where_it_is_told(page: Page, tmp_path: Path) -> None:
    project = Project(tmp_path)
    charge = "IF AMOUNT > 9 ADD 2 TO FEE ELSE ADD 3 TO FEE. IF FEE > 70 MOVE 70 TO FEE. IF AMOUNT = 5 MOVE 0 TO FEE."
    main = "MAIN. IF FEE = 1 PERFORM CHARGE-FEE. ADD 4 TO AMOUNT. IF FEE = 7 PERFORM CHARGE-FEE. GOBACK."
    project.write({"SELL.cbl": program("SELL", f"{main}\nCHARGE-FEE. {charge}")})
    project.extract()
    open_view(page, project, "functions")
    page.locator(".functions a").first.click()
    page.locator(".chapter a", has_text="charge").first.click()
    expect(page.locator("#target")).to_contain_text("Charge")


def test_the_margin_marks_copies_outer_tests_and_dead_code(page: Page, tmp_path: Path) -> None:
    project = Project(tmp_path)
    procedure = "IF AMOUNT > 10\nIF AMOUNT > 20\nMOVE LEAST TO FEE\nEND-IF\nEND-IF\nGOBACK.\nMOVE 99 TO FEE."
    data = "WORKING-STORAGE SECTION.\nCOPY RATES.\nCOPY DFHAID.\nCOPY ABSENT.\n"
    project.write({"SELL.cbl": program("SELL", procedure, data), "RATES.cpy": "       01 LEAST PIC 9 VALUE 5.\n"})
    project.extract()
    open_view(page, project, "source/SELL.cbl")
    became = {
        "COPY RATES": ("copied", "copies RATES.cpy"),
        "COPY DFHAID": ("copied", "not among the files"),
        "COPY ABSENT": ("copied", "not found"),
        "AMOUNT > 10": ("condition", "a condition of the rules inside"),
        "MOVE 99": ("unreachable", "no path"),
    }
    for code, (kind, words) in became.items():
        line = page.locator(".line", has=page.locator("code", has_text=code))
        expect(line).to_have_class(f"line {kind}")
        expect(line.locator(".margin")).to_contain_text(words)
    page.get_by_role("link", name="copies RATES.cpy").click()
    expect(page.locator("h1")).to_have_text("RATES.cpy")


def test_a_job_shows_when_each_step_runs(page: Page, tmp_path: Path) -> None:
    project = Project(tmp_path)
    steps = [
        "//NIGHT JOB",
        "//FIRST EXEC PGM=SELL",
        "//SECOND EXEC PGM=IEFBR14,COND=(4,LT,FIRST)",
        "// IF FIRST.RC = 8 THEN",
        "//THIRD EXEC PGM=SELL",
        "// ELSE",
        "//FOURTH EXEC PGM=ABSENT",
        "// ENDIF",
    ]
    project.write({"SELL.cbl": program("SELL", "ADD 1 TO FEE GOBACK."), "NIGHT.jcl": "\n".join(steps) + "\n"})
    project.extract()
    open_view(page, project, "entry/NIGHT.jcl")
    for step, words in {"SECOND": "FIRST is at most 4", "THIRD": "FIRST is 8", "FOURTH": "FIRST is not 8"}.items():
        expect(page.locator("section", has=page.get_by_role("heading", name=step))).to_contain_text(words)


def test_of_two_programs_with_one_name_the_one_that_is_run_is_linked(page: Page, tmp_path: Path) -> None:
    project = Project(tmp_path)
    steps = "//RUN EXEC PGM=SELL\n//END EXEC PGM=IEFBR14\n"
    for region, fee in {"east": 11, "west": 22}.items():
        project.write(
            {
                f"{region}/cbl/SELL.cbl": program("SELL", f"ADD {fee} TO FEE GOBACK."),
                f"{region}/jcl/{region.upper()}.jcl": f"//{region.upper()} JOB\n{steps}",
            }
        )
    project.extract()
    for region, other in [("east", "west"), ("west", "east")]:
        right = f"#/program/{region}/cbl/SELL.cbl"
        open_view(page, project, f"entries?q={region}")
        expect(page.get_by_role("link", name="SELL")).to_have_attribute("href", right)
        page.get_by_role("link", name=region.upper()).click()
        expect(page.locator("svg a")).to_have_attribute("href", right)
        page.locator("a[href^='#/function/']").click()
        expect(page.locator(".chapter")).to_be_visible()
        expect(page.locator(".facts").get_by_role("link", name="SELL")).to_have_attribute("href", right)
        open_view(page, project, right[2:])
        expect(page.locator(".facts")).to_contain_text(region.upper())
        expect(page.locator(".facts")).not_to_contain_text(other.upper())


def test_a_transaction_whose_program_is_missing_is_a_gap(page: Page, bank: Project) -> None:
    bank.write({"BANK.csd": " DEFINE TRANSACTION(GONE) GROUP(BANK) PROGRAM(NOWHERE)\n"})
    bank.extract()
    open_view(page, bank, "entries")
    page.get_by_role("link", name="GONE").click()
    expect(page.locator("h1")).to_have_text("Transaction GONE")
    page.get_by_role("link", name="not found").click()
    expect(page.get_by_role("row", name="program NOWHERE was not found")).to_contain_text("BANK.csd:1")
