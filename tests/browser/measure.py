"""Times a report in Chromium, each view from a fresh page, and can save a picture of one view."""

import argparse
import statistics
import time
from pathlib import Path
from urllib.parse import urlencode

from harness import launch
from playwright.sync_api import Browser, sync_playwright

REPEATS = 5


def seconds_to_open(browser: Browser, address: str) -> float:
    with browser.new_context() as context:
        page = context.new_page()
        started = time.perf_counter()
        page.goto(address)
        page.wait_for_function("() => document.querySelector('h1')")
        page.evaluate("() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the output folder of a run")
    parser.add_argument("searches", nargs="*", help="words to search for")
    parser.add_argument("--picture", nargs=2, metavar=("VIEW", "FILE"), help="such as: rule/ID docs/report.png")
    arguments = parser.parse_args()
    report = (arguments.out.resolve() / "report/index.html").as_uri()
    with sync_playwright() as playwright:
        browser = launch(playwright)
        if arguments.picture:
            page = browser.new_page(viewport={"width": 1360, "height": 720}, device_scale_factor=1.25)
            page.goto(f"{report}#/{arguments.picture[0]}")
            page.wait_for_selector("h1")
            page.screenshot(path=arguments.picture[1])
            return
        for view in ["", "programs", *(f"search?{urlencode({'q': words})}" for words in arguments.searches)]:
            times = [seconds_to_open(browser, f"{report}#/{view}") for _ in range(REPEATS)]
            print(f"#/{view:40} median {statistics.median(times):.2f} s, slowest {max(times):.2f} s")


if __name__ == "__main__":
    main()
