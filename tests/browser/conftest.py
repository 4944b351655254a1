import shutil
from collections.abc import Iterator
from pathlib import Path

import pytest
from harness import MARKUP_FILE, ROOT, Project, launch
from playwright.sync_api import Browser, Page, sync_playwright


@pytest.fixture
def bank(tmp_path: Path) -> Project:
    """A small estate, with markup in a literal, a comment and a file name."""
    shutil.copytree(ROOT / "tests/product/report/estate", tmp_path / "src")
    (tmp_path / "src/MARKUP.cbl").rename(tmp_path / "src" / MARKUP_FILE)
    project = Project(tmp_path)
    project.extract()
    return project


@pytest.fixture
def example(tmp_path: Path) -> Project:
    shutil.copytree(ROOT / "examples/estate", tmp_path / "src")
    project = Project(tmp_path)
    project.extract()
    return project


@pytest.fixture(scope="session")
def downloads(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="session", params=["chromium", "firefox"])
def browser(request: pytest.FixtureRequest, downloads: Path) -> Iterator[Browser]:
    with sync_playwright() as playwright, launch(playwright, request.param, downloads) as browser:
        yield browser


@pytest.fixture
def page(browser: Browser) -> Iterator[Page]:
    """Fails its test on any console message, script error, dialog or request that leaves the disk."""
    faults: list[str] = []
    with browser.new_context(viewport={"width": 1400, "height": 900}) as context:
        page = context.new_page()
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: faults.append(dialog.message))
        page.on("request", lambda request: None if request.url.startswith("file:") else faults.append(request.url))
        yield page
    assert faults == []
