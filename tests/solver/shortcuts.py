"""Tempting searches that drop real options. Each returns False where it would claim a loss."""

import zlib
from functools import partial

from small_games import after, key, reaches_win, single_moves

from crescent_cli import RESHUFFLE
from crescent_cli.game.cards import ACE, KING, SUITS

LIMIT = 3000


def is_loose(board, move):
    pile = board.pile(move.source)
    return len(pile) > 1 and pile[-1].is_neighbour(pile[-2])


def is_reversible(board, move):
    if move.kind == "foundation":
        return board.takeback and is_loose(board, move)
    return move.kind != "pile" or is_loose(board, move)


def steps(board, arrangements=LIMIT):
    """Each step's last move, and where it leads."""
    for suit in SUITS:
        queue, seen = [board], {key(board)}
        for each in queue:
            for move in each.legal_moves:
                if move == RESHUFFLE or each.top(move.source).suit != suit:
                    continue
                child = after(each, move)
                if not is_reversible(each, move):
                    yield move, child
                elif key(child) not in seen and len(queue) < arrangements:
                    seen.add(key(child))
                    queue.append(child)


def reshuffled(board):
    return [after(board, RESHUFFLE)] if board.reshuffles else []


def steps_and_reshuffles(board):
    return [child for _, child in steps(board)] + reshuffled(board)


def capped_arrangements(board):
    return [child for _, child in steps(board, arrangements=10)] + reshuffled(board)


def one_way_per_move(board):
    ways = {}
    for move, child in steps(board):
        ways.setdefault(move, child)
    return [*ways.values(), *reshuffled(board)]


def always_to_foundation(board, only_loose=False):
    for move in board.legal_moves:
        if move.kind == "foundation" and (not only_loose or (is_loose(board, move) and not board.takeback)):
            return [after(board, move)]
    return single_moves(board)


def beam(board, width=2):
    level = [board]
    while level and not level[0].won:
        children = {key(child): child for each in level for child in steps_and_reshuffles(each)}
        level = sorted(children.values(), key=lambda child: child.cards_left)[:width]
    return bool(level)


def short_keys(board):
    return reaches_win(
        board, single_moves, LIMIT, key=lambda each: zlib.crc32(repr(key(each)).encode()) % 256
    )


def finishers_despite_reshuffles(board):
    lowest = [next(card for card in pile if card.suit == each.suit) for pile in board.piles for each in pile]
    return {card.suit for card in lowest} == {card.suit for card in lowest if card.rank in (ACE, KING)}


def searching(children):
    return partial(reaches_win, children=children, limit=LIMIT)


SHORTCUTS = {
    # The win may need the option that was dropped.
    "a beam": beam,
    "a capped look at a suit's arrangements": searching(capped_arrangements),
    "one way for each pile and target": searching(one_way_per_move),
    # Each arrangement reshuffles into a different position.
    "only steps and reshuffles": searching(steps_and_reshuffles),
    # The card may be needed on the piles, and cannot come back.
    "tidying without take-back": searching(partial(always_to_foundation, only_loose=True)),
    # With two decks it matters which copy goes, and to which foundation.
    "always play to the foundation": searching(always_to_foundation),
    # Two positions are taken for one.
    "short hash keys": short_keys,
    # A reshuffle can make a new finisher.
    "the plain finisher rule with a reshuffle left": finishers_despite_reshuffles,
}
