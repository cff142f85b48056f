"""What every tab shows: the game, the chosen card, and the latest advice. Callers hold its lock."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from crescent_cli.advice.coach import warm_up
from crescent_cli.cli.playing.browser import answers, tapping
from crescent_cli.cli.playing.browser.cues import HINT, Cue, Offer, plan_cue, refusal, standing
from crescent_cli.cli.playing.browser.thinker import Thinker
from crescent_cli.cli.playing.game import COMPANION_WELCOME, PLAYS_BY_RULE, Game
from crescent_cli.errors import CrescentError, IllegalMoveError, InputError
from crescent_cli.game.board import Board
from crescent_cli.game.moves import RESHUFFLE, Move, Place
from crescent_cli.game.playback import after, before_each
from crescent_cli.notation.log import Log, typed_cards
from crescent_cli.notation.moves import Turn, moves_in_words
from crescent_cli.text import counted, quoted

_WELCOME = "Tap a card and then its target, or drag it. Tap a buried card to dig."


class Table:
    def __init__(self, game: Game) -> None:
        self.lock = threading.RLock()
        self.thinker = Thinker(self.lock, lambda error: self.say(refusal(error)))
        self.position = 0
        """Counts the positions shown, so that a tap on one that has gone can be told."""
        self.coaching: answers.Coaching | None = None
        self._search = threading.Event()
        self._cue = Cue()
        self._passing: Cue | None = None  # a chosen card or a refusal, which covers the cue for one tap
        self.begin(game)

    def begin(self, game: Game) -> None:
        self.game = game
        self.position += 1
        self.switch_coach(game.coached)
        self.tell(COMPANION_WELCOME if game.is_companion else _WELCOME)

    # ---- What is shown

    @property
    def log(self) -> Log:
        return self._cue.earlier or self.game.log

    @property
    def cue(self) -> Cue:
        """Advice stays while a card is chosen, and its moves stay drawn while a move is refused."""
        advice, passing = self._cue, self._passing
        if not passing:
            return advice
        if passing.chosen and not passing.plan and advice.offers:
            return replace(advice, chosen=passing.chosen, targets=passing.targets)
        return replace(passing, plan=passing.plan or advice.plan)

    def say(self, cue: Cue) -> None:
        """Replaces the last advice, and cancels the search for any other."""
        self._search.set()
        if cue.earlier is not self._cue.earlier:
            self.position += 1
        self._cue = cue
        self._passing = None

    def refuse(self, error: CrescentError) -> None:
        cue = refusal(error)
        if self._cue.earlier:
            self.say(cue)
        else:
            question = [self.game.question] if self.game.question else []
            self._passing = replace(cue, paragraphs=[*cue.paragraphs, *question], offers=self._cue.offers)

    def tell(self, *news: str) -> None:
        self.say(standing(self.game, *news))

    def cancel(self) -> None:
        """Ends a search, puts down a chosen card, or leaves an earlier position."""
        self.tell()

    # ---- Moves

    def _board(self) -> Board:
        """Whatever a player does to an earlier position that is shown, the game goes on from there."""
        self._settle()
        return self.game.named().seen

    def _settle(self) -> None:
        if self._cue.earlier:
            self.go_back(len(self._cue.earlier.board.history))

    def tap(self, place: Place, height: int | None) -> None:
        self._follow(tapping.tap(self._board(), self._passing, place, height))

    def lift(self, place: Place, height: int | None) -> None:
        self._follow(tapping.choose(self._board(), place, height))

    def drop(self, place: Place) -> None:
        self._follow(tapping.drop(self._board(), self._passing, place))

    def _follow(self, meaning: tapping.Meaning) -> None:
        if isinstance(meaning, list):
            self.play(meaning)
        else:
            self._passing = meaning

    def play(self, moves: Sequence[Move]) -> None:
        """As one entry. If they begin the plan that is drawn, the rest of it stays."""
        board = self._board()
        for move, before in before_each(board, moves):
            if reason := before.why_illegal(move):
                raise IllegalMoveError(reason)
        plan = list(self._cue.plan)
        rest = plan[len(moves) :] if plan[: len(moves)] == list(moves) else []
        news = _played(board, moves)
        self.game.log.add(*moves)
        self._changed(news)
        if rest:
            self.say(plan_cue("Still to play:", rest))

    def play_by_rule(self, name: str) -> None:
        if not (moves := PLAYS_BY_RULE[name](self._board())):
            raise IllegalMoveError(f"there is nothing to {name}")
        self.play(moves)

    def name_cards(self, line: str) -> None:
        self._settle()
        if not self.game.is_companion:
            raise InputError("cards are named only in a game that has ?? in its board")
        words = typed_cards(line, self.game.log.turned)
        if not words or not all("=" in word for word in words):
            raise InputError(f"{quoted(line)} is not a card: write it as in 7H, or with its pile as in 3=7H")
        news = []
        for turn in [Turn.parse(word) for word in words]:
            news.append(self.game.name_card(turn))
            self._changed(" ".join(news))

    def undo(self) -> None:
        self._settle()
        self._changed(*self.game.undo(1))

    def redo(self) -> None:
        self._settle()
        self._changed(self.game.redo(1))

    def go_back(self, moves: int, better: Sequence[Move] = ()) -> None:
        """Undoes until so many moves stand, and draws the better play there."""
        back = self.game.log.back_to(moves)
        after(back.seen, better)  # which raises if they cannot be played
        if back.undone:
            self.game.undo(len(back.undone))
        self._changed()
        where = f"after move {len(back.board.history)}" if back.board.history else "at the start"
        if better:
            self.say(plan_cue(f"You are back {where}. The better play:", better))
        else:
            self.say(Cue([f"You are back {where}. Try another move, or take a hint."], [HINT]))

    def _changed(self, *news: str) -> None:
        self.position += 1
        self.tell(*news)
        if self.coaching and not self._stands(self.coaching):
            self.coaching = None
        if self.game.coached and not self.game.log.turned:
            self.thinker.start(partial(answers.coaching, self.game.snapshot()), self._coach)

    # ---- Advice

    def hint(self) -> None:
        self._ask("Looking for a good play", answers.hint)

    def solve(self, seconds: int) -> None:
        self._ask(f"Searching for up to {seconds} s", partial(answers.prospect, seconds=seconds))

    def why(self, seconds: int) -> None:
        self.cancel()  # it asks about the whole game, and not about an earlier position that is shown
        self._ask(f"Searching for up to {seconds} s", partial(answers.why, seconds=seconds))

    def _ask(self, doing: str, answer: Callable[[Game], Cue]) -> None:
        self._board()
        self.say(Cue([f"{doing}\u2026"], [Offer("Cancel", "cancel")], "waiting"))
        self._search = self.thinker.start(partial(answer, self.game.snapshot()), self._answer)

    def _answer(self, cue: Cue) -> None:
        """A card that was chosen meanwhile stays so, or the tap on its target would move that instead."""
        choice = self._passing if self._passing and self._passing.chosen and not cue.earlier else None
        self.say(cue)
        self._passing = choice

    def switch_coach(self, on: bool) -> None:
        self.thinker.cancel_all()
        self.game.coached = on
        self.coaching = None
        if on:
            self.thinker.start(partial(_ready_coach, self.game.snapshot()), lambda _: None)
        self.tell("The coach will speak if a move costs you." if on else "The coach is off.")

    def hush(self) -> None:
        self.coaching = None

    def _coach(self, coaching: answers.Coaching | None) -> None:
        if coaching and self._stands(coaching):
            self.coaching = coaching

    def _stands(self, coaching: answers.Coaching) -> bool:
        return self.game.log.board.history[: len(coaching.history)] == coaching.history


def _ready_coach(game: Game) -> None:
    game.adviser.watch_from(game.log.board.history)
    warm_up(game.log.start)


def _played(board: Board, moves: Sequence[Move]) -> str:
    if list(moves) == [RESHUFFLE]:
        return "Reshuffled: each pile's bottom card is now on top."
    if len(moves) > 1:
        return f"Made {counted(len(moves), 'move')}."
    return f"Moved {moves_in_words(board, moves)[0]}."
