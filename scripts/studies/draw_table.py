"""Draws the README's picture of the browser game: the coach's remark on a move of `tips`, and a hint."""

import shutil
import tempfile
from pathlib import Path

import click
from playwright.sync_api import sync_playwright

from crescent_cli import Board, play
from scripts.served_game import ServedGame

SEED, DEAL = 1003, 2


@click.command(help=__doc__)
@click.option("--out", type=Path, default="docs/browser.png", show_default=True)
def main(out: Path) -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        served = ServedGame(f"{SEED}:{DEAL}", "--coach", cwd=folder)
        try:
            for move in play(Board.deal(DEAL, seed=SEED), "tips").history:
                served.post("play", str(move))
                if served.table()["coaching"]:
                    break
            served.post("hint")
            served.table()
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1180, "height": 740})
            page.goto(served.address)
            page.wait_for_selector("#coaching .words")
            page.screenshot(path=out)
        finally:
            served.stop()


if __name__ == "__main__":
    main()
