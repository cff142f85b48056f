"""How many keys does a game by the guide take in `crescent play`? Each line counts its Enter too."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from statistics import median

import click

from crescent_cli import RESHUFFLE, Board, CrescentError, Move
from crescent_cli.advice.by_the_rules import gathering, tidying
from crescent_cli.advice.digging import dig, typed_step
from crescent_cli.game.playback import after, first_step
from scripts.studies.readers import FullReader, Option


class Typist(FullReader):
    def pick(self, tied: Sequence[Option]) -> Option:
        return tied[0]


def typed_game(board: Board) -> tuple[Board, list[str]]:
    """Where the eight rules lead, and the lines that play them."""
    lines = []
    while not board.won:
        line, moves = _next_line(board)
        if not moves:
            break
        lines.append(line)
        board = after(board, moves)
    return board, lines


def _next_line(board: Board) -> tuple[str, list[Move]]:
    if moves := gathering(board):
        return "g", moves
    wanted = list(Typist().decide(board))
    if not wanted:
        return "r", [RESHUFFLE] if board.reshuffles else []
    step = first_step(board, wanted)
    goal = after(board, wanted)
    for line, moves in _ways_to_type(board, step):
        if (end := after(board, moves)) == after(board, step) or after(end, tidying(end)) == goal:
            return line, moves
    return " ".join(map(str, step)), step


def _ways_to_type(board: Board, step: list[Move]) -> Iterator[tuple[str, list[Move]]]:
    """Shortest first, each with what `play` makes of it."""
    source, target = step[-1]
    card = after(board, step[:-1]).top(source)
    place = str(target).rstrip("CDHS")
    names = [f"{first} {second}".strip() for first in (source, card) for second in ("", "f", place)]
    for line in sorted(names, key=len):
        with suppress(CrescentError):
            yield line, typed_step(board, line.lower().replace(" ", "-"))
    for named in ("", place):
        with suppress(CrescentError):
            yield f"dig {source} {named}".strip(), dig(board, str(source), named)


@click.command(help=__doc__)
@click.option("--games", default=100, show_default=True)
@click.option("--seed", default=0, show_default=True)
def main(games: int, seed: int) -> None:
    played = (typed_game(Board.deal(deal, seed=seed)) for deal in range(games))
    keys = [sum(len(line) + 1 for line in lines) for end, lines in played if end.won]
    if not keys:
        raise click.ClickException("no game was won: ask for more")
    click.echo(
        f"Won {len(keys)} of {games} games, in a median of {median(keys):.0f} keys. The most: {max(keys)}"
    )


if __name__ == "__main__":
    main()
