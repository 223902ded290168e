"""How long a report takes to write, how large its page is, and how soon Chromium has it open and answers on a pair."""

import argparse
import shutil
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from playwright.sync_api import Browser, sync_playwright
from processes import AUDITOR, by_turns

# From the start of the navigation to the first frame after the page has loaded.
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"


def simulated(path: Path, models: int, items: int) -> str:
    random = np.random.default_rng(0)
    right = random.normal(0, 0.6, models) + random.normal(0, 1, (items, 1)) + random.normal(0, 1, (items, models)) > 0
    pd.DataFrame(right.astype(int)).add_prefix("model-").rename_axis("item").to_csv(path)
    return str(path)


def in_browser(browser: Browser, path: Path) -> tuple[float, float]:
    """The seconds until the page is painted, and then from typing two ranks until their call shows."""
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.goto(path.as_uri())
        painted, start = page.evaluate(PAINTED) / 1000, time.perf_counter()
        page.fill("input[name=a]", "15")
        page.fill("input[name=b]", "20")
        page.wait_for_selector(".result .verdict")
        return painted, time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    runs = parser.parse_args().runs

    with TemporaryDirectory() as name, sync_playwright() as playwright:
        folder = Path(name)
        boards = {
            "MMLU-Pro, 29 models": ["mmlu-pro"],
            "SWE-bench Verified, 134 models": ["swe-bench-verified"],
            "MuSR, 429 models": ["open-llm-musr"],
            "MuSR with --top 0": ["open-llm-musr", "--top", "0"],
            "1,000 simulated models on 1,000 items": [simulated(folder / "large.csv", 1000, 1000)],
        }
        pages = [folder / f"{number}.html" for number in range(len(boards))]
        # An empty store, since a stored board would take the place of the shipped one of its name.
        report = [AUDITOR, "report", "--db", str(folder / "store.duckdb")]
        commands = [[*report, *board, "-o", str(page)] for board, page in zip(boards.values(), pages, strict=True)]
        costs = by_turns(commands, runs, warm=False)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        rounds = [[in_browser(browser, page) for page in pages] for _ in range(runs)]
        for board, cost, page, own in zip(boards, costs, pages, zip(*rounds, strict=True), strict=True):
            opened, answered = map(statistics.median, zip(*own, strict=True))
            print(
                f"{board}: written in {cost.seconds:.1f} s with {cost.megabytes:.0f} MB; "
                f"{page.stat().st_size / 1e6:.2f} MB; open in {opened:.2f} s; first pair in {answered:.2f} s"
            )


if __name__ == "__main__":
    main()
