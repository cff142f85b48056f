"""Tries at one position. An agenda digs out what the anchors need, and a beam plays on from there."""

from collections.abc import Iterator
from itertools import count, islice

import numpy as np

from crescent_cli.engine.convert import to_codes, to_moves, to_position
from crescent_cli.engine.position import Moves
from crescent_cli.engine.search.meter import Meter
from crescent_cli.engine.search.wins import Beam
from crescent_cli.engine.steps import Sight
from crescent_cli.game.board import Board
from crescent_cli.game.cards import SUITS
from crescent_cli.game.moves import RESHUFFLE
from crescent_cli.solver.agendas.attempt import carry_out
from crescent_cli.solver.proofs.chains import chains_of, distance
from crescent_cli.solver.proofs.storage.outlines import Outline, digging, outline
from crescent_cli.solver.proofs.storage.search import StorageTest
from crescent_cli.solver.proofs.stuck import late_cards

_WIDTH, _SIGHT = 16, Sight(arrangements=128, ways=2)


def tries(start: Board, storage: StorageTest | None, meter: Meter) -> Iterator[Moves | None]:
    """A win or None for each try. Outlines that ask less get more tries. `start` has no history."""
    beam, seeds = Beam(_WIDTH, _SIGHT), count()
    digs = [] if storage else _digs(start)
    for most in count(1):
        aims = ((start, each) for each in storage.passing(meter)) if storage else digs
        if not (chosen := list(islice(aims, most))):
            return
        for board, aim in chosen:
            yield _win(board.copy(), aim, next(seeds), beam, meter)


def _digs(board: Board) -> list[tuple[Board, Outline]]:
    """With too many reshuffles for outlines: each low card that could give an anchor to a suit in need.

    It is dug out now, or after some reshuffles. The suit with the fewest such chances comes first.
    """
    needy = [suit for suit in SUITS if not _has_easy_anchor(board, suit)] or SUITS
    digs: dict[str, list[tuple[Board, Outline]]] = {suit: [] for suit in needy}
    while board.reshuffles:
        chains, late = chains_of(board), late_cards(board)
        stuck = sum(1 << number for number, chain in enumerate(chains) if chain.base in late)
        for number, (base, _, _) in enumerate(chains):
            if base.card.suit in needy and base.height + max(distance(base.card), 1) <= board.reshuffles:
                aim = outline(chains, 1 << number, digging(chains, number))
                if aim.due and not aim.due & (aim.held | stuck):
                    digs[base.card.suit].append((board, aim))
        board = board.copy()
        board.play(RESHUFFLE)
    return [dig for own in sorted(digs.values(), key=len) for dig in own]


def _has_easy_anchor(board: Board, suit: str) -> bool:
    """Whether its Ace or King would have none of the suit under it, if only reshuffles were played."""
    reshuffles = board.reshuffles
    return any(
        all(other.suit != suit for other in pile[reshuffles : height if height >= reshuffles else None])
        for pile in board.piles
        for height, card in enumerate(pile)
        if card.suit == suit and not distance(card)
    )


def _win(board: Board, aim: Outline, seed: int, beam: Beam, meter: Meter) -> Moves | None:
    """Plays on the board."""
    if (moves := carry_out(board, aim, seed, meter)) is None:
        return None
    for move in to_moves(moves):
        board.play(move)
    rest = to_codes([]) if board.won else beam.search(to_position(board), meter)
    if rest is None and board.reshuffles == 1:
        board.play(RESHUFFLE)
        if last := next(StorageTest(board).passing(meter), None):
            rest = carry_out(board, last, seed, meter)
    return None if rest is None else np.concatenate([to_codes(board.history), rest])
