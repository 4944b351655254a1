"""The binary, a project that it runs on, and the browsers."""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page, Playwright, expect

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("SHALLFLOW", ROOT / "target/debug/shallflow")).resolve()
MARKUP_FILE = "=1+1 <img src=x> [a](b) #1 %41 *&é?.cbl"


def launch(playwright: Playwright, name: str = "chromium", downloads: Path | None = None) -> Browser:
    """The system's own build. Playwright drives that of Firefox by WebDriver BiDi."""
    if name == "chromium":
        path = shutil.which(os.environ.get("CHROMIUM", "chromium"))
        return playwright.chromium.launch(executable_path=path, downloads_path=downloads)
    path = shutil.which(os.environ.get("FIREFOX", "firefox-esr"))
    return playwright.firefox.launch(channel="moz-firefox", executable_path=path, downloads_path=downloads)


def go_back(page: Page) -> None:
    """In Firefox, `page.go_back` waits for a load that a change of the fragment does not bring."""
    page.evaluate("() => new Promise((done) => { addEventListener('hashchange', () => done()); history.back() })")


def open_view(page: Page, project: "Project", view: str) -> None:
    page.goto("about:blank")
    page.goto(f"{project.report}#/{view}")
    expect(page.locator("h1")).to_be_visible()


@dataclass
class Project:
    """A folder with the source in `src` and the artifacts in `out`."""

    root: Path

    @property
    def report(self) -> str:
        return (self.root / "out/report/index.html").as_uri()

    def run(self, *arguments: str | Path) -> str:
        done = subprocess.run([BINARY, *arguments], cwd=self.root, env={}, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def write(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            (self.root / "src" / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / "src" / name).write_text(text)

    def extract(self, *flags: str) -> None:
        self.run("extract", "src", "--out", "out", *flags)

    def edit(self, file: str, old: str, new: str) -> None:
        path = self.root / "src" / file
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))
        self.extract()

    def leaves(self) -> list[dict[str, Any]]:
        return list(json.loads((self.root / "out/validation.json").read_text())["requirements"])

    def rules(self) -> list[dict[str, Any]]:
        return [leaf for leaf in self.leaves() if leaf["class"] == "business"]

    def id_of(self, words: str) -> str:
        (leaf,) = (leaf for leaf in self.leaves() if words in leaf["statement"])
        return str(leaf["id"])

    def reviews(self) -> dict[str, Any]:
        return dict(json.loads(self.run("review", "out", "list", "--json"))["reviews"])
