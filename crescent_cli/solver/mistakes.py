"""What a losing move took away. The win from the position before it is the evidence."""

from crescent_cli.game.board import Board
from crescent_cli.game.cards import SUIT_NAMES
from crescent_cli.game.moves import RESHUFFLE, Move
from crescent_cli.solver.proofs.chains import Placed, is_anchor, low_cards, top_of
from crescent_cli.text import joined


def taken_away(board: Board, move: Move, suits: str, win: list[Move], number: int) -> str:
    """`move` leaves these suits unable to finish, where `win` wins. Either would begin at move `number`."""
    low = low_cards(board, suits)
    if move == RESHUFFLE:
        if bottoms := [str(each) for each in low if not each.height and board.pile(each.pile)[1:]]:
            loss = f"took {joined(bottoms)} from the bottom, where anchors are made"
        else:
            loss = "covered the top cards"
        when = f"waits until move {number + win.index(move)}" if move in win else "needs none"
        return f"The reshuffle came too soon: it {loss}. The win {when}."
    moved = top_of(board, int(move.source))
    name, (uses, leaves) = SUIT_NAMES[moved.card.suit], _uses_in(win, board, moved, low, number)
    if moved.card.suit in suits and is_anchor(board, moved):
        own = [str(card) for card in board.pile(moved.pile)[:-1] if card.suit == moved.card.suit]
        but = f" but {joined(own)}, which reshuffles would lift from the bottom" if own else ""
        loss, uses = f"an anchor: {moved} covered no {name}{but}", []
    elif moved in low:
        loss, uses = f"{moved}, which lay low enough for {name} to build an anchor on it", []
    else:
        loss = f"a place for {name} to land on, {moved}{'' if moved.height else ', and emptied that pile'}"
    kept = f"keeps {moved.card} in its pile until move {leaves}"
    return f"The move took away {loss}. The win {joined([*uses, kept])}."


def _uses_in(
    win: list[Move], board: Board, kept: Placed, low: list[Placed], first: int
) -> tuple[list[str], int]:
    """The win's first card onto a top card, the first low card that it digs out, and when that top leaves."""
    board, height, uses = board.copy(), kept.height, dict[str, str]()
    for number, move in enumerate(win, start=first):
        size = len(board.pile(kept.pile))
        if move == RESHUFFLE:
            height, low = (height - 1) % size, []
        elif move.source == kept.pile and height == size - 1:
            break
        elif move.target == kept.pile and height == size - 1:
            uses.setdefault("lands", f"puts {board.top(move.source)} on {kept.card} at move {number}")
        board.play(move)
        for each in low:
            if each.pile == move.source and each.height == len(board.pile(each.pile)) - 1:
                uses.setdefault("digs", f"uncovers {each} at move {number}")
    return list(uses.values()), number
