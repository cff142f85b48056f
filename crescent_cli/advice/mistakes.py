"""A move that cost some of the chance, in words: the rule that explains it, and the better play."""

from collections.abc import Sequence
from typing import NamedTuple

from crescent_cli import wording
from crescent_cli.advice.by_the_rules import Judged, anchors_moved, judge
from crescent_cli.game.board import Board
from crescent_cli.game.cards import SUIT_NAMES
from crescent_cli.game.moves import RESHUFFLE, Move
from crescent_cli.game.placed import base_of, top_of
from crescent_cli.game.playback import after
from crescent_cli.game.playbook import POINTS, RULES
from crescent_cli.notation.moves import in_runs, moves_in_words

_WORSE = {
    "clear_cards": "Another step clears more cards",
    "keep_moving": "Another step leaves more top cards that can move",
    "dig_deep": "Another step digs a better pile",
}


class Priced(NamedTuple):
    """A move that no move can undo, with those that led up to it."""

    start: Board
    """As it was seen after the last such move."""
    moves: tuple[Move, ...]
    before: float
    after: float
    lost: bool = False
    """Whether it was proved to lose the game."""

    @property
    def history(self) -> tuple[Move, ...]:
        return (*self.start.history, *self.moves)

    @property
    def number(self) -> int:
        return len(self.history)

    @property
    def cost(self) -> float:
        return self.before - self.after

    @property
    def name(self) -> str:
        """`Move 7 (9H from pile 3 onto 8H in pile 5)`."""
        if self.moves[-1] == RESHUFFLE:
            return f"Move {self.number} (a reshuffle)"
        (words,) = moves_in_words(after(self.start, self.moves[:-1]), self.moves[-1:])
        return f"Move {self.number} ({words})"

    @property
    def verdict(self) -> str:
        if self.lost:
            return f"{self.name} lost the game."
        return (
            f"{self.name} cut the chance from {wording.chance(self.before)} to {wording.chance(self.after)}."
        )


class Mistake(NamedTuple):
    own: Priced
    board: Board
    """Where undoing it leads, as it was seen. That may be before its preparing moves, or after some."""
    better: list[Move]
    """What a hint gives there, up to its first move that cannot be undone. Empty if it may lose too."""

    @property
    def rule(self) -> str:
        """A sentence, if the move breaks a rule of the playbook that the better play keeps."""
        start = min(self.own.start, self.board, key=lambda board: len(board.history))
        own = self.own.history[len(start.history) :]
        better = [*self.board.history[len(start.history) :], *self.better]
        broken = _broken_rule(start, own, better) if self.better else None
        return f"{broken[1]} (rule {list(RULES).index(broken[0]) + 1})." if broken else ""

    def answer(self, *, typed: bool) -> str:
        """The better play: its card and target, and then its route. `typed` adds what a player would type."""
        *preparing, last = self.better
        ready = after(self.board, preparing)
        play = "reshuffle" if last == RESHUFFLE else f"move {moves_in_words(ready, [last])[0]}"
        if not preparing:
            return f"{play}: {last}." if typed and last != RESHUFFLE else f"{play}."
        words = f"{play}. First move {', then '.join(moves_in_words(self.board, preparing))}."
        return f"{words} In all: {in_runs(self.better)}." if typed else words


def _broken_rule(start: Board, own: Sequence[Move], better: Sequence[Move]) -> tuple[str, str] | None:
    kept = anchors_moved(start, better)
    for anchor in anchors_moved(start, own):
        if anchor not in kept:
            return "keep_anchors", f"{anchor} was the anchor of {SUIT_NAMES[anchor.card.suit]}"
    ours, theirs = _judged(start, own), _judged(start, better)
    is_allowed = bool(theirs and theirs.counts.left and not kept)
    if (
        ours
        and not ours.counts.left
        and (is_allowed or (better[-1] == RESHUFFLE and ours.counts.gained <= 0))
    ):
        when = "while another step was allowed" if is_allowed else "for no gain"
        return "keep_piles", f"It emptied pile {ours.pile} {when}"
    if own[-1] == RESHUFFLE and is_allowed:
        return "reshuffle_first", "A step was still allowed"
    if ours and theirs and is_allowed and sum(theirs.points) - sum(ours.points) >= POINTS.gained:
        gaps = [more - fewer for more, fewer in zip(theirs.points, ours.points, strict=True)]
        return list(_WORSE.items())[gaps.index(max(gaps))]
    return None


def _judged(start: Board, moves: Sequence[Move]) -> Judged | None:
    """None unless the last move is a base's. Without take-backs, others cannot be undone either."""
    if moves[-1] == RESHUFFLE:
        return None
    ready, pile = after(start, moves[:-1]), int(moves[-1].source)
    return judge(start, moves) if top_of(ready, pile) == base_of(ready, pile) else None
