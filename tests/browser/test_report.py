"""The report, opened from disk in Chromium and in Firefox."""

import json
from pathlib import Path

import pytest
from harness import MARKUP_FILE, Project, go_back, open_view
from playwright.sync_api import Browser, Page, expect

POSTAGE = (
    ">>SOURCE FREE\nIDENTIFICATION DIVISION.\nPROGRAM-ID. POST.\nDATA DIVISION.\nWORKING-STORAGE SECTION.\n"
    "01 POSTAGE-VALUES PIC X(14) VALUE 'SEA0150<b>1225'.\n01 POSTAGE-TABLE REDEFINES POSTAGE-VALUES.\n"
    "05 POSTAGE-ENTRY OCCURS 2. 10 ROUTE PIC XXX. 10 CHARGE PIC 99V99.\n"
    "LINKAGE SECTION.\n01 PARCEL. 05 ZONE PIC 99. 05 PRICE PIC 99V99.\n"
    "PROCEDURE DIVISION USING PARCEL.\nMOVE CHARGE (ZONE) TO PRICE GOBACK.\n"
)


def save_decisions(page: Page, downloads: Path, project: Project) -> None:
    """It watches the folder, since Playwright is told of no download in Firefox."""
    page.get_by_role("button", name="Save to a file").click()
    for _ in range(300):
        for file in downloads.iterdir():
            if file.suffix not in (".part", ".crdownload") and file.stat().st_size:
                file.rename(project.root / "decisions.jsonl")
                return
        page.wait_for_timeout(100)
    pytest.fail("nothing was saved")


def crawl(page: Page, project: Project) -> dict[str, str]:
    """Follows every link, and returns the text of each view."""
    page.goto(project.report)
    texts: dict[str, str] = {}
    pending = {"#/search"}
    while pending:
        view = pending.pop()
        page.evaluate(
            """async (view) => {
                const before = document.querySelector("h1");
                location.hash = view;
                while (document.querySelector("h1") === before) await new Promise((done) => setTimeout(done));
            }""",
            view,
        )
        texts[view] = page.locator("main").inner_text()
        assert "Not in this report" not in texts[view], view
        assert not any(word in texts[view] for word in ("undefined", "[object", "NaN")), view
        assert page.locator("main img, main script").count() == 0, view
        links = page.eval_on_selector_all("a[href]:not(.number)", "(all) => all.map((a) => a.getAttribute('href'))")
        pending |= {link.split("?lines=")[0] for link in links} - texts.keys()
    return texts


def test_from_the_overview_to_a_rule_to_its_source_and_back(page: Page, bank: Project) -> None:
    page.goto(bank.report)
    expect(page.get_by_role("link", name=f"Business rules: {len(bank.rules())}")).to_be_visible()
    expect(page.get_by_role("link", name="Decisions accounted for: 100%")).to_be_in_viewport()
    expect(page.get_by_text("1 place not found")).to_be_in_viewport()
    page.get_by_role("link", name="3 programs", exact=True).click()
    page.get_by_role("link", name="WDRAW", exact=True).click()
    page.get_by_role("link", name="set the reject code to 51").click()
    expect(page.locator(".conditions")).to_have_text("the withdrawal amount is greater than 0")
    expect(page.locator(".chosen code").last).to_contain_text("MOVE 51 TO REJECT-CD")
    expect(page.locator(".excerpt", has_text="LIMITS.cpy")).to_contain_text("VALUE 500.00")

    page.locator(".excerpt a").first.click()
    expect(page.locator("h1")).to_have_text("WDRAW.cbl")
    expect(page.locator(".chosen", has_text="MOVE 51")).to_be_in_viewport()
    page.locator(".margin").get_by_role("link", name="set the reject code to 51").click()
    expect(page.locator("main .id").first).to_have_text(bank.id_of("code to 51"))
    for title in ("WDRAW.cbl", "Check withdrawal", "WDRAW", "Programs", "Requirements"):
        go_back(page)
        expect(page.locator("h1")).to_have_text(title)


def test_the_margin_says_what_each_line_became(page: Page, bank: Project) -> None:
    open_view(page, bank, "source/WDRAW.cbl")
    became = {
        "MOVE 51 TO": "captured",
        "IF ACCT-STATUS NOT": "plumbing",
        "ADD 15 TO": "unreachable",
        "88  CUST-GOLD": "definition",
        "DATA DIVISION": "nothing",
    }
    for code, kind in became.items():
        expect(page.locator(".line", has_text=code)).to_have_class(f"line {kind}")
    open_view(page, bank, "source/LIMITS.cpy")
    page.locator(".margin a").click()
    expect(page.locator(".result", has_text="set the loan grade")).to_be_visible()
    expect(page.locator(".result", has_text="code to 21")).to_have_count(0)


def test_every_link_leads_to_a_view_and_text_stays_text(page: Page, bank: Project) -> None:
    texts = crawl(page, bank)
    for leaf in bank.leaves():
        assert leaf["statement"] in texts[f"#/rule/{leaf['id']}"]
    everything = "\n".join(texts.values())
    for text in (MARKUP_FILE, "</script><script>alert(2)</script>", "<img src=x onerror=alert(1)>", "=1+1"):
        assert text in everything


def test_every_link_of_the_example_estate_leads_to_a_view(page: Page, example: Project) -> None:
    assert {"#/crud", "#/dictionary", "#/gaps", "#/changes", "#/entries"} < crawl(page, example).keys()


def test_a_link_of_the_markdown_opens_its_lines(page: Page, bank: Project) -> None:
    document = (bank.root / "out/requirements.md").read_text()
    (target,) = (line.split(": ")[-1] for line in document.splitlines() if line.endswith("?lines=14-15"))
    page.goto(f"{(bank.root / 'out').as_uri()}/{target}")
    expect(page.locator("h1")).to_have_text(MARKUP_FILE)
    expect(page.locator(".chosen")).to_have_count(2)


def test_search_and_filters_are_kept_in_the_address(page: Page, bank: Project) -> None:
    bank.run("review", "out", "accept", bank.id_of("code to 51"))
    open_view(page, bank, "search")
    results = page.locator(".result")
    expect(results).to_have_count(len(bank.rules()))
    page.get_by_label("Words, a name, a number or an id").fill("OVERDRAFT 500.00")
    expect(results).to_have_count(3)
    page.get_by_label("Review").select_option("accepted")
    expect(results).to_have_count(1)
    page.reload()
    expect(results).to_contain_text("reject code to 51")
    open_view(page, bank, "search?class=plumbing")
    expect(results).to_have_count(len(bank.leaves()) - len(bank.rules()))
    page.get_by_label("Verdict").select_option("contradicted")
    expect(page.get_by_role("status")).to_have_text("Nothing found")


def test_pictures_lead_one_level_down(page: Page, bank: Project) -> None:
    open_view(page, bank, "entries")
    page.get_by_role("link", name="NIGHT", exact=True).click()
    expect(page.locator("svg .data")).to_contain_text("BANK.ACCOUNTS")
    page.locator("svg a", has_text="WDRAW").click()
    page.locator("svg a", has_text="2000-CHECK-WITHDRAWAL").click()
    expect(page.locator("#target h3")).to_contain_text("Check withdrawal")
    expect(page.locator("#target h3")).to_be_in_viewport()


def test_it_works_by_keyboard(page: Page, bank: Project) -> None:
    open_view(page, bank, "")
    page.keyboard.press("/")
    page.keyboard.type("code to 21")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Search")
    expect(page.locator("h1")).to_be_focused()
    for _ in range(8):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".requirement")).to_contain_text("code to 21")
    page.keyboard.press("j")
    expect(page.locator(".requirement")).to_contain_text("code to 22")


def test_dark_follows_the_system_and_print_is_light_without_controls(
    browser: Browser, page: Page, bank: Project
) -> None:
    if browser.browser_type.name == "firefox":
        pytest.skip("Firefox ESR lets no driver choose the colour scheme or the medium")
    open_view(page, bank, f"rule/{bank.id_of('code to 51')}")
    body, white = page.locator("body"), "rgb(255, 255, 255)"
    expect(body).to_have_css("background-color", white)
    page.emulate_media(color_scheme="dark")
    expect(body).not_to_have_css("background-color", white)
    page.emulate_media(media="print")
    expect(body).to_have_css("background-color", white)
    expect(page.locator("nav")).to_be_hidden()
    expect(page.get_by_role("button", name="Accept")).to_be_hidden()
    page.emulate_media(media="screen")
    page.get_by_role("button", name="Theme").click()
    page.reload()
    expect(body).to_have_css("background-color", white)


def test_a_report_without_source_still_traces(page: Page, bank: Project) -> None:
    bank.extract("--set", "report.include_source=false")
    texts = crawl(page, bank)
    assert "MOVE 51" not in "\n".join(texts.values())
    assert "set the reject code to 51" in texts["#/source/WDRAW.cbl"]


def test_decisions_made_in_the_page_are_saved_and_imported(page: Page, downloads: Path, bank: Project) -> None:
    first, second = bank.id_of("code to 21"), bank.id_of("code to 22")
    open_view(page, bank, f"rule/{first}")
    page.get_by_label("Comment").fill("</script> **fine**")
    page.get_by_label("Your name").fill("Åse")
    page.get_by_role("button", name="Accept").click()
    expect(page.locator("h2 .badge")).to_have_text("accepted")
    open_view(page, bank, f"rule/{second}")
    page.get_by_role("button", name="Reword").click()
    page.get_by_label("New wording").fill("A loan shall not exceed the income.")
    page.get_by_role("button", name="Reword").click()
    expect(page.locator("#drafts")).to_contain_text("2 decisions")
    save_decisions(page, downloads, bank)

    assert "2 new decisions" in bank.run("review", "out", "import", "decisions.jsonl")
    assert "0 new decisions" in bank.run("review", "out", "import", "decisions.jsonl")
    reviews = bank.reviews()
    assert [reviews[first]["status"], reviews[second]["status"]] == ["accepted", "reworded"]
    assert [reviews[first]["history"][0][key] for key in ("comment", "by")] == ["</script> **fine**", "Åse"]
    page.reload()
    expect(page.locator(".requirement")).to_have_text("A loan shall not exceed the income.")
    expect(page.locator("#drafts")).to_be_hidden()


def test_a_changed_rule_shows_old_and_new_side_by_side(page: Page, bank: Project) -> None:
    bank.run("review", "out", "accept", bank.id_of("code to 21"))
    bank.edit("LOAN.cbl", "< 18", "< 25")
    for view in ("changes", "review", f"rule/{bank.id_of('code to 21')}"):
        open_view(page, bank, view)
        expect(page.locator(".comparison del")).to_have_text("18")
        expect(page.locator(".comparison ins")).to_have_text("25")
    expect(page.locator("h2 .badge")).to_have_text("needs another look")


def test_an_old_link_says_what_is_wrong(page: Page, bank: Project) -> None:
    open_view(page, bank, "rule/LOAN-0000")
    expect(page.get_by_role("alert")).to_contain_text("No requirement has the id LOAN-0000")


def test_from_a_function_to_a_refusal(page: Page, bank: Project) -> None:
    open_view(page, bank, "")
    page.locator(".subsystems a[href^='#/function/NIGHT']").click()
    page.locator(".chapter tr", has_text="Amount must be positive").locator("a.cite").click()
    expect(page.locator("p.requirement")).to_contain_text("Amount must be positive")


def test_from_a_function_to_a_row_of_its_table(page: Page, bank: Project) -> None:
    bank.write({"POST.cbl": POSTAGE})
    bank.extract()
    open_view(page, bank, "functions")
    page.get_by_role("link", name="POST", exact=True).click()
    page.get_by_role("link", name="Postage table", exact=True).click()
    page.get_by_label("A value").fill("12.25")
    expect(page.locator("tbody tr")).to_have_text(["2<b>12.25"])


def test_a_page_walks_to_what_the_command_line_answers(page: Page, example: Project) -> None:
    store = next(it for it in json.loads((example.root / "out/validation.json").read_text())["stores"] if it["layouts"])
    for view, name in [("dictionary", "ACCT-BAL"), ("dictionary", "WDR-AMT"), ("stores", store["name"])]:
        open_view(page, example, f"{view}?q={name}")
        page.get_by_role("link", name=name, exact=True).click()
        expect(page.locator("h1")).to_have_text(name)
        for question, title in [("lineage", "Where its value comes from"), ("impact", "Where its value goes")]:
            answer = json.loads(example.run("query", "src", question, name, "--json"))
            part = page.locator("section", has=page.get_by_role("heading", name=title))
            assert set(part.locator("dt:text-is('Stores') + dd a").all_inner_texts()) == set(answer["stores"])
            ids = {
                step["requirements"][0] for step in answer["steps"] if step["kind"] == "field" and step["requirements"]
            }
            assert ids <= set(part.locator("a.id").all_inner_texts())
        expect(page.locator("figure").first).to_be_visible()


def test_a_rewording_is_kept_when_accept_is_pressed(page: Page, bank: Project) -> None:
    open_view(page, bank, f"rule/{bank.id_of('code to 22')}")
    page.get_by_role("button", name="Reword").click()
    page.get_by_label("New wording").fill("A loan shall not exceed the income.")
    page.get_by_role("button", name="Accept").click()
    expect(page.locator("h2 .badge")).to_have_text("reworded")
    expect(page.locator(".requirement")).to_have_text("A loan shall not exceed the income.")


def test_a_function_is_signed_and_the_review_shows_how_far_it_has_come(
    page: Page, downloads: Path, bank: Project
) -> None:
    open_view(page, bank, "functions")
    page.get_by_role("link", name="Decides on a small loan").click()
    page.get_by_label("Your name").fill("Ann")
    page.get_by_role("button", name="unreviewed rules").click()
    save_decisions(page, downloads, bank)
    bank.run("review", "out", "reject", bank.id_of("code to 22"), "--by", "Bob")
    bank.run("review", "out", "import", "decisions.jsonl")

    total = len(bank.reviews())
    open_view(page, bank, "review")
    page.reload()
    expect(page.get_by_role("heading", name="Disputed")).to_contain_text("(1)")
    function = page.get_by_role("row", name="Decides on a small loan").get_by_role("cell")
    expect(function).to_have_text(["Decides on a small loan", str(total - 1), str(total)])
    expect(page.get_by_role("row", name="Ann").get_by_role("cell")).to_have_text(
        ["Ann", str(total - 1), "0", "0", "1", "0"]
    )


def test_a_decision_made_in_the_page_rests_on_the_values_that_its_rule_had(
    page: Page, downloads: Path, tmp_path: Path
) -> None:
    project = Project(tmp_path)
    project.write({"POST.cbl": POSTAGE})
    project.extract()
    (rule,) = project.rules()
    open_view(page, project, f"rule/{rule['id']}")
    page.get_by_role("button", name="Accept").click()
    save_decisions(page, downloads, project)
    project.edit("POST.cbl", "SEA0150", "SEA0175")
    assert [(it["id"], it["statement"]) for it in project.rules()] == [(rule["id"], rule["statement"])]
    page.reload()
    expect(page.locator("h2 .badge")).to_have_text("needs another look")
    project.run("review", "out", "import", "decisions.jsonl")
    assert project.reviews()[rule["id"]]["status"] == "needs_another_look"
