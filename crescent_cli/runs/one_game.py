"""`crescent_cli.play`: one game, with nothing stored."""

import functools
import pickle

from crescent_cli.books.book import Book
from crescent_cli.books.making import book_of
from crescent_cli.errors import InputError
from crescent_cli.game.board import Board
from crescent_cli.game.playback import after
from crescent_cli.notation.games import Given
from crescent_cli.policies.choices import Item
from crescent_cli.policies.players import make_players
from crescent_cli.policies.players.base import Recording
from crescent_cli.policies.plugins.loading import forget_loaded
from crescent_cli.runs.workers.calls import OneWorker, surroundings
from crescent_cli.text import quoted


def play(board: Board, policy: Item | None = None, reshuffle_strategy: Item | None = None) -> Board:
    """A copy of the board, as a player leaves it, with the game's moves added to its `history`.

    It is the game that `simulate(games=[board])` stores. `policy` and `reshuffle_strategy` each take an
    option's text, a class or an instance. A game that the solver does not win comes back unplayed.
    """
    if not isinstance(board, Board):
        raise InputError(f"play needs a Board, such as Board.deal(17), not {quoted(board)}")
    book, rules = book_of([Given("", board)])
    policies, strategies = ([] if item is None else [item] for item in (policy, reshuffle_strategy))
    player, *others = make_players(policies, strategies, rules)
    if others:
        raise InputError("play takes one policy and one strategy. For a sweep, use simulate(games=[board])")
    if player.has_plugin:
        _, moves = _worker(surroundings()).call(functools.partial(_record, pickle.dumps(player), book))
    else:
        _, moves = player.record(book, 0, rules)
    return after(board, moves)


@functools.lru_cache(1)
def _worker(_surroundings: object) -> OneWorker:
    return OneWorker()


def _record(pickled: bytes, book: Book) -> Recording:
    forget_loaded()  # a plug-in's data may have changed since the last game
    player = pickle.loads(pickled)
    return player.record(book, 0, player.prepared_for)
