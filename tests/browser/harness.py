"""The binary, a project that it runs on, and Chromium."""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Playwright

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("SHALLFLOW", ROOT / "target/debug/shallflow")).resolve()
MARKUP_FILE = "=1+1 <img src=x> [a](b) #1 %41 *&é?.cbl"


def launch(playwright: Playwright) -> Browser:
    return playwright.chromium.launch(executable_path=shutil.which(os.environ.get("CHROMIUM", "chromium")))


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
