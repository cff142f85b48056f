"""`play --coach`: after a move that cannot be undone, the rules that it broke and whether it lost."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from operator import eq

from crescent_cli.advice.hints import Adviser, count_unseen
from crescent_cli.advice.judging import Judged, judge, step_ends, tidied, tidying
from crescent_cli.background import in_background
from crescent_cli.engine.policies import NO_MEMORY
from crescent_cli.engine.policies.asking import decision
from crescent_cli.engine.policies.playbook import FORBIDDEN, LAST_CHOICE
from crescent_cli.engine.records import new_record
from crescent_cli.game.board import Board, as_seen
from crescent_cli.game.cards import SUIT_NAMES
from crescent_cli.game.moves import RESHUFFLE, Move
from crescent_cli.game.playback import after, start_of, suits_moved, turning_points
from crescent_cli.game.playbook import RULES
from crescent_cli.policies.builtin import Playbook
from crescent_cli.solver.game_solver import Bisection, GameSolver
from crescent_cli.text import counted

_NODES = 4_000  # for each position
_SECONDS = 0.25  # for all the positions that one line reaches


def warm_up() -> None:
    """Loading the engine takes longer than a move may, so a throwaway game does that before the first."""
    Coach().remarks(after(Board.deal(0), [RESHUFFLE]), 0)


class Coach(Adviser):
    """An adviser that also speaks unasked."""

    def remarks(self, board: Board, judged: int) -> list[str]:
        """On the moves after the first so many. Those that a hint advised are not held to the playbook."""
        played = board.history
        start = start_of(board)
        advised = len(list(takewhile(bool, map(eq, self._line, played))))
        remarks = list(broken_rules(start, played, max(judged, advised)))
        boards = {0: start, **dict(turning_points(start, played))}
        known = max(number for number in boards if number <= judged)
        if known < max(boards) and not count_unseen(board) and not self.warning(boards[known]):
            remarks += self._loss({number: boards[number] for number in boards if number >= known}, played)
        return remarks

    def _loss(self, boards: dict[int, Board], played: tuple[Move, ...]) -> list[str]:
        solver = GameSolver(_NODES, _SECONDS)
        *earlier, latest = boards.values()
        if solver.decide(latest).verdict != "unwinnable":
            return []
        bisection = Bisection(earlier, solver)
        bisection.narrow()
        lost = list(boards)[bisection.first_lost]
        self._lost.append(played[:lost])
        if not bisection.first_lost:
            return [f"This game was already lost.{self._way_back(latest) or ' No move could have won it.'}"]
        back = len(played) - lost + 1
        command = f"undo {back}" if back > 1 else "undo"
        undo = f"Type {command} to take it back, or why for the reason."
        if bisection.undecided:
            return [f"The game is lost after move {lost}, and may have been before it. {undo}"]
        return [f"Move {lost} lost the game. {undo}"]


_BETTER = {
    "clear_cards": "clears more cards",
    "keep_moving": "leaves more top cards that can move",
    "dig_deep": "digs a better pile",
}


def broken_rules(start: Board, played: Sequence[Move], judged: int = 0) -> Iterator[str]:
    """A sentence for each, in the steps and reshuffles that end after the first so many moves."""
    for began, ended in pairwise([0, *step_ends(start, played)]):
        if ended > judged:
            faults = _faults(after(start, played[:began]), played[began:ended])
            yield from (f"Move {ended} {fault}" for fault in faults)


def _faults(before: Board, moves: Sequence[Move]) -> Iterator[str]:
    *preparing, last = moves
    ready = after(before, preparing)
    *suits, suit = suits_moved(before, moves)
    if missed := [move for move in tidying(as_seen(ready)) if suits_moved(ready, [move]) != [suit]]:
        pile = missed[0].source
        yield _broke("tidy", f"{ready.top(pile)} in pile {pile} lay on a neighbour and fitted a foundation")
    # The step begins once the other suits have been moved, and rules 1 and 4 have been followed.
    start = tidied(after(before, [move for move, own in zip(preparing, suits, strict=True) if own != suit]))
    while not (best := judge(start, start, advice := playbook_moves(start))) and advice:
        if last == RESHUFFLE:
            yield _broke("gather", f"more {SUIT_NAMES[suits_moved(start, advice)[0]]} could be cleared")
            return
        start = tidied(after(start, advice))
    if fault := _fault(start, judge(start, ready, [last]), best):
        yield fault


def _fault(start: Board, own: Judged | None, best: Judged | None) -> str:
    """Of the player's step beside the playbook's. Without a step, each reshuffles."""
    if not best:
        instead = " The playbook would reshuffle"
    elif own and own.base == best.base:
        instead = f" The playbook would move {best.base} another way"
    else:
        instead = f" The playbook would move {best.base}"
    if not own:
        return f"{_broke('reshuffle_first', 'a step was still allowed')}{instead}." if best else ""
    standing_of_reshuffling = LAST_CHOICE if start.reshuffles else FORBIDDEN
    if own.standing < (best.standing if best else standing_of_reshuffling):
        # While a card is unseen, the playbook's choice is not known. What it would never choose still is.
        return _forbidden(own) + ("" if count_unseen(as_seen(start)) else f"{instead}.")
    # The guide's version without arithmetic takes the counts in order, so a step that wins that way passes.
    if not best or own.standing > best.standing or own.counts[:-1] >= best.counts[:-1]:
        return ""
    gaps = own.behind(best)
    rule = list(_BETTER)[gaps.index(max(gaps))]
    fault = _broke(rule, f"it scores {counted(sum(own.points), 'point')}")
    return f"{fault}{instead}, which {_BETTER[rule]} and scores {sum(best.points)}." if sum(gaps) > 0 else ""


def _forbidden(step: Judged) -> str:
    if step.anchor:
        return _broke("keep_anchors", f"{step.anchor} was the anchor of {SUIT_NAMES[step.anchor.card.suit]}")
    when = "for no gain" if step.standing == FORBIDDEN else "while another step was allowed"
    return _broke("keep_piles", f"it emptied pile {step.base.pile} {when}")


def _broke(rule: str, how: str) -> str:
    return f"broke rule {list(RULES).index(rule) + 1}: {how}."


def playbook_moves(board: Board, **switches: bool) -> list[Move]:
    """Its next decision. There is none if it would reshuffle, or while a card is unseen."""
    if count_unseen(as_seen(board)):
        return []
    return in_background(lambda: decision(Playbook(**switches).compiled(), board, new_record(NO_MEMORY)))
