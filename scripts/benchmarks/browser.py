"""How soon the browser game's server answers."""

import tempfile
import time
from collections import defaultdict
from statistics import median

import click

from crescent_cli import RESHUFFLE, Board, play, wording
from scripts.benchmarks.rounds import COUNT, print_table, seed_option
from scripts.served_game import ServedGame

MOVES_BETWEEN_QUESTIONS = 20
QUESTIONS = {"Hint": "hint", "Can I still win?": "solve/30"}


@click.command()
@click.option("--games", type=COUNT, default=20, show_default=True)
@seed_option
def command(games: int, seed: int) -> None:
    """Drag the cards of `playbook`'s games, and time each answer by the clock."""
    seconds: dict[str, list[float]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        served = ServedGame(0, cwd=folder)
        try:
            for action in QUESTIONS.values():  # which loads the engine
                served.post(action)
                served.table()
            for deal in range(games):
                served.post("new", f"{seed}:{deal}")
                _time_a_game(served, Board.deal(deal, seed=seed), seconds)
        finally:
            served.stop()
    print_table([_row(name, times) for name, times in seconds.items()])


def _time_a_game(served: ServedGame, start: Board, seconds: dict[str, list[float]]) -> None:
    def timed(name: str, action: str) -> None:
        began = time.perf_counter()
        if served.post(action)["isBusy"]:
            served.table()
        seconds[name].append(time.perf_counter() - began)

    moves = play(start, "playbook").history
    for number, move in enumerate(moves):
        if move != RESHUFFLE:
            served.post(f"lift/{move.source}")
        timed("A move", "reshuffle" if move == RESHUFFLE else f"drop/{move.target}")
        if number % MOVES_BETWEEN_QUESTIONS == 0:
            for name, action in QUESTIONS.items():
                timed(name, action)
    if not served.table()["status"].startswith(f"{len(moves)} moves"):
        raise click.ClickException("the server did not make every move")


def _row(name: str, times: list[float]) -> dict[str, str]:
    figures = {"Median": wording.duration(median(times)), "Longest": wording.duration(max(times))}
    return {"Answer": name, "Times": f"{len(times):,}", **figures}
