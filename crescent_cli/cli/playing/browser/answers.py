"""Hints, searches and the coach as cues. Each may take long, so each is given a snapshot of the game."""

from collections.abc import Sequence
from typing import NamedTuple

from crescent_cli.advice.coach import Remark
from crescent_cli.advice.hints import Explanation
from crescent_cli.cli.playing.browser.cues import HINT, WHY, Cue, Offer, plan_cue, standing
from crescent_cli.cli.playing.game import HINTS_STILL_WORK, LONGER, Game
from crescent_cli.game.moves import Move
from crescent_cli.game.placed import Spot, spot_before
from crescent_cli.notation.log import Log
from crescent_cli.text import spelled

_UNDERSTOOD = Offer("OK", "hush")


def hint(game: Game) -> Cue:
    moves, note = game.adviser.hint(game.log.seen, part="step")
    return plan_cue(f"Hint: {note}", moves) if moves else standing(game)


def prospect(game: Game, seconds: int) -> Cue:
    if game.ending:
        return standing(game)
    if refusal := _without_every_card(game):
        return refusal
    verdict, sentence = game.adviser.prospect(game.log.seen, seconds)
    if verdict == "winnable":
        return Cue([f"{sentence} Hints now follow that win."], [HINT], "good")
    if verdict == "unwinnable":
        return Cue([sentence], _way_back(game), "explaining")
    return Cue([sentence], [_longer("solve", seconds)])


def why(game: Game, seconds: int) -> Cue:
    """If some moves must be undone to win, it shows the position before them, and draws the losing one."""
    if refusal := _without_every_card(game):
        return refusal
    found = game.adviser.why(game.log, seconds)
    longer = [_longer("why", seconds)] if found.review.undecided else []
    if found.back and found.back.undone:
        return _going_back(found, found.back, longer)
    return Cue(found.sentences, [HINT, *longer] if found.back else longer, "explaining")


def _going_back(found: Explanation, back: Log, longer: list[Offer]) -> Cue:
    review = found.review
    kept = len(back.board.history)
    losing = review.played[kept : review.losing_move] if review.losing_move else ()
    named = [
        spot_before(back.board, review.played[kept : review.first_lost], Spot(each.pile, each.height))
        for each in review.named
    ]
    offers = [Offer("Play on from here", f"back/{kept}"), Offer("Back to my game", "cancel"), *longer]
    return Cue(found.sentences, offers, "explaining", plan=losing, named=named, earlier=back)


def _without_every_card(game: Game) -> Cue | None:
    reason = game.cannot_search("the solver")
    return Cue([f"{reason} {HINTS_STILL_WORK}"], [HINT]) if reason else None


def _longer(action: str, seconds: int) -> Offer:
    return Offer(f"Search for {seconds * LONGER} s", f"{action}/{seconds * LONGER}")


def _way_back(game: Game) -> list[Offer]:
    return [WHY] if game.adviser.may_have_a_losing_move(game.log.seen) else []


class Coaching(NamedTuple):
    cue: Cue
    history: Sequence[Move]
    """It holds for as long as these moves stand."""


def coaching(game: Game) -> Coaching | None:
    """On the moves that the coach has not seen yet, and on the whole game if that has ended."""
    remarks = game.adviser.remarks(game.log)
    paragraphs = [remark.text for remark in remarks]
    history = game.log.board.history
    if game.ending:
        heading, lines = game.adviser.summary(game.log, typed=False)
        paragraphs += [heading, *lines] if heading else []
    if not paragraphs:
        return None
    if not remarks:
        return Coaching(Cue(paragraphs, [_UNDERSTOOD]), history)
    last = remarks[-1]
    if last.mistake and last.is_a_second_try and last.mistake.better:
        paragraphs.insert(len(remarks), f"Better is to {last.mistake.answer(typed=False)}")
    cue = Cue(paragraphs, [*_remedies(game, last), _UNDERSTOOD], "bad")
    return Coaching(cue, last.mistake.own.history if last.mistake else history)


def _remedies(game: Game, remark: Remark) -> list[Offer]:
    if not (mistake := remark.mistake):
        return _way_back(game)
    back = f"back/{len(mistake.board.history)}"
    answer = Offer("Show better", back, spelled(mistake.better)) if mistake.better else WHY
    return [Offer("Try again", back), answer]
