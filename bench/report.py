"""Times how long a report takes to load and draw its figures, each time in a new headless Chromium."""

import argparse
import os
import shutil
import statistics
import time
from pathlib import Path

from playwright.sync_api import Playwright, sync_playwright

DRAWN = "body[data-state=ready]:not(:has(.canvas:empty))"


def load_seconds(playwright: Playwright, report: Path) -> float:
    browser = playwright.chromium.launch(
        executable_path=shutil.which("chromium"),
        args=["--disable-background-networking"],
        chromium_sandbox=os.geteuid() != 0,
    )
    page = browser.new_page()
    start = time.perf_counter()
    page.goto(report.resolve().as_uri())
    page.wait_for_selector(DRAWN)
    seconds = time.perf_counter() - start
    browser.close()
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", type=Path, nargs="+")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    with sync_playwright() as playwright:
        for report in arguments.reports:
            times = [load_seconds(playwright, report) for _ in range(arguments.repeats)]
            size = report.stat().st_size / 1e6
            print(f"{report}: {size:.1f} MB, median {statistics.median(times):.2f} s, slowest {max(times):.2f} s")


if __name__ == "__main__":
    main()
