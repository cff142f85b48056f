"""Small positions, and the slow, sure way to judge them."""

from collections import Counter
from itertools import count
from random import Random

from crescent_cli import Board, Card, Rules
from crescent_cli.engine.convert import to_position
from crescent_cli.engine.layout import LAYOUT, lay_out, unfinishable_suits
from crescent_cli.engine.records import new_record
from crescent_cli.game.cards import ACE, CARDS_BY_NAME, KING, SUITS
from crescent_cli.game.rules import PILES

LONG_SUIT = 13


def _split_pack(rng, sizes):
    """The foundations' tops, and the shuffled cards that they leave: so many of each suit."""
    up, down, cards = [], [], []
    for suit, size in zip(SUITS, sizes, strict=True):
        rising = rng.randint(max(0, size - 12), min(12, size))
        up.append(Card(KING - rising, suit))
        down.append(Card(ACE + size - rising, suit))
        cards += [
            Card(rank, suit) for rank in [*range(up[-1].rank + 1, KING + 1), *range(ACE, down[-1].rank)]
        ]
    rng.shuffle(cards)
    return up, down, cards


def tight_position(rng, rules, longest):
    """Two or three piles with no care taken, so that cards are often stuck or short of room."""
    up, down, cards = _split_pack(rng, [rng.randint(longest - 3, longest), rng.choice([0, 2, 3]), 0, 0])
    piles = [cards[first::count] for count in [rng.randint(2, 3)] for first in range(count)]
    return Board(piles + [[]] * (PILES - len(piles)), up=up, down=down, rules=rules)


def tight_positions(rules, longest=9):
    rng = Random(str(rules))
    return (board for _ in count() if not unfinishable(board := tight_position(rng, rules, longest)))


def small_position(rng, rules, long_suit):
    """A few piles. With `long_suit`, one suit has 13 cards or more on them."""
    sizes = [rng.randint(LONG_SUIT, LONG_SUIT + 2) if long_suit else rng.randint(2, 6)]
    sizes += [rng.choice([0, 2, 3] if long_suit else [0, 3, 4, 5]), rng.choice([0, 0, 2]), 0]
    rng.shuffle(sizes)
    up, down, cards = _split_pack(rng, sizes)
    # Most shuffles lose at once. Aces and Kings dealt early, and some chains, leave more to decide.
    cards.sort(key=lambda card: card.rank not in (ACE, KING) or rng.random() < 0.4)
    piles = [[] for _ in range(rng.randint(2, 5))]
    for card in cards:
        chains = [pile for pile in piles if pile and pile[-1].is_neighbour(card)]
        rng.choice(chains if chains and rng.random() < 0.7 else piles).append(card)
    piles += [[] for _ in range(PILES - len(piles))]
    rng.shuffle(piles)
    return Board(piles, up=up, down=down, rules=rules)


def unfinishable(board):
    layout = new_record(LAYOUT)
    lay_out(to_position(board), layout)
    mask = unfinishable_suits(layout)
    return "".join(suit for bit, suit in enumerate(SUITS) if mask >> bit & 1)


def board_with(piles, reshuffles):
    """Piles whose cards run down from each suit's King, with all the others on the foundations."""
    piles = [[CARDS_BY_NAME[name] for name in pile.split()] for pile in piles]
    counts = Counter(card.suit for pile in piles for card in pile)
    up, down = [Card(KING - counts[suit], suit) for suit in SUITS], [Card(ACE, suit) for suit in SUITS]
    return Board(piles + [[]] * (16 - len(piles)), up=up, down=down, rules=Rules(reshuffles))


def odd_boards(rules):
    """The tallest pile, the longest chains, the most chains, and every pile showing one suit."""
    ranks = [KING, *range(KING - 1, ACE, -1), ACE, *range(ACE + 1, KING)]
    by_suit = [Card(rank, suit) for suit in SUITS for rank in ranks]
    by_rank = [Card(rank, suit) for rank in ranks for suit in SUITS]
    clubs_last = sorted(by_rank, key=lambda card: card.suit == "C")
    for cards, piles in ((by_suit, 1), (by_rank, 1), (by_rank, 4), (by_rank, 5), (clubs_last, PILES)):
        dealt = [cards[first::piles] for first in range(piles)]
        yield Board(dealt + [[]] * (PILES - piles), rules=rules)


def key(board):
    return board.piles, board.up, board.down, board.reshuffles


def after(board, move):
    board = board.copy()
    board.play(move)
    return board


def reaches_win(board, children, limit, key=key):
    """Whether `children` leads to a win. None if that takes more than `limit` positions."""
    seen, stack = {key(board)}, [board]
    while stack:
        board = stack.pop()
        if board.won:
            return True
        if len(seen) > limit:
            return None
        for child in sorted(children(board), key=lambda child: -child.cards_left):
            if key(child) not in seen:
                seen.add(key(child))
                stack.append(child)
    return False


def single_moves(board):
    return [after(board, move) for move in board.legal_moves]


def brute_force(board, limit):
    return reaches_win(board, single_moves, limit)


def all_rules(reshuffles):
    both = (True, False)
    return [
        Rules(count, transfer, takeback) for count in reshuffles for transfer in both for takeback in both
    ]


def wins(board, moves):
    """Whether the plain board takes these moves and ends won."""
    board = board.copy()
    for move in moves:
        if board.why_illegal(move):
            return False
        board.play(move)
    return board.won
