"""Small positions, and the slow, sure way to judge them."""

from crescent_cli import Board, Card, Rules
from crescent_cli.game.cards import ACE, KING, SUITS
from crescent_cli.game.rules import PILES

LONG_SUIT = 13


def small_position(rng, rules, long_suit):
    """A few piles. With `long_suit`, one suit has 13 cards or more on them."""
    sizes = [rng.randint(LONG_SUIT, LONG_SUIT + 2) if long_suit else rng.randint(2, 6)]
    sizes += [rng.choice([0, 2, 3] if long_suit else [0, 3, 4, 5]), rng.choice([0, 0, 2]), 0]
    rng.shuffle(sizes)
    up, down, cards = [], [], []
    for suit, size in zip(SUITS, sizes, strict=True):
        rising = rng.randint(max(0, size - 12), min(12, size))
        up.append(Card(KING - rising, suit))
        down.append(Card(ACE + size - rising, suit))
        cards += [
            Card(rank, suit) for rank in [*range(up[-1].rank + 1, KING + 1), *range(ACE, down[-1].rank)]
        ]
    rng.shuffle(cards)
    # Most shuffles lose at once. Aces and Kings dealt early, and some chains, leave more to decide.
    cards.sort(key=lambda card: card.rank not in (ACE, KING) or rng.random() < 0.4)
    piles = [[] for _ in range(rng.randint(2, 5))]
    for card in cards:
        chains = [pile for pile in piles if pile and pile[-1].is_neighbour(card)]
        rng.choice(chains if chains and rng.random() < 0.7 else piles).append(card)
    piles += [[] for _ in range(PILES - len(piles))]
    rng.shuffle(piles)
    return Board(piles, up=up, down=down, rules=rules)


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
