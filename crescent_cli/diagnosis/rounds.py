"""Has `simulate`'s workers examine each group's games, in rounds, until its answer is clear."""

from contextlib import ExitStack
from itertools import chain, pairwise

from crescent_cli.books.names import in_words
from crescent_cli.diagnosis import REVIEWED_GAMES
from crescent_cli.diagnosis.baselines import Matchup
from crescent_cli.diagnosis.forecast import Forecast, GamesToCome
from crescent_cli.diagnosis.games import GameExaminer
from crescent_cli.diagnosis.journal import Finished, Journal
from crescent_cli.diagnosis.request import Request
from crescent_cli.diagnosis.tally import Tally
from crescent_cli.errors import CrescentError
from crescent_cli.policies.pairing import is_solver
from crescent_cli.runs import ranges
from crescent_cli.runs.groups import Group
from crescent_cli.runs.logs import Bar, say
from crescent_cli.runs.recreating import Row, as_row, require_same
from crescent_cli.runs.replay import Replayer
from crescent_cli.runs.signals import Signals
from crescent_cli.runs.storage.journal import Chunk, joined
from crescent_cli.runs.workers.batches import Result
from crescent_cli.runs.workers.crew import Crew
from crescent_cli.runs.workers.dispatch import Dispatcher
from crescent_cli.solver.limits import MEGABYTE

FIRST_LOOK = 200
"""The games of a group that are played before it may stop."""
TIMED_GAMES = 4
"""Of each group, played before any others, so that the time can be foretold."""
_SEARCH_MEMORY = 100 * MEGABYTE


def _looks(games: int) -> list[int]:
    """The numbers of games at which a group may stop, if it has so many."""
    looks = [FIRST_LOOK]
    while looks[-1] < games:
        looks.append(2 * looks[-1])
    return looks


class Rounds:
    def __init__(
        self, replayer: Replayer, request: Request, pairs: list[Matchup], signals: Signals, stack: ExitStack
    ) -> None:
        self._replayer = replayer
        self._run = replayer.run
        self._request = request
        self._signals = signals
        self._stack = stack
        self._baselines = {own.group: baseline for own, baseline in pairs if baseline}
        self._examiners = {
            own.group: GameExaminer(
                own.group, own.player, baseline.player, request.nodes, self._last_reviewed(own.group)
            )
            for own, baseline in pairs
            if baseline
        }
        self.journals = {group: Journal(self._run, each) for group, each in self._examiners.items()}
        self._resumed = {group for group, journal in self.journals.items() if any(journal.read())}
        self._unsettled = list(self._examiners)
        self._forecast = Forecast()
        self.tallies = {own.group: self._new_tally(own.group) for own, _ in pairs}
        self.warnings: list[str] = []

    def play(self) -> None:
        for group in self.tallies.keys() - self._examiners.keys():
            self._copy_results(group)
        if not self._examiners:
            return
        dispatcher = self._start_workers()
        if self._resumed:
            say("Going on from the games that were finished before.")
        self._play_round(dispatcher, 0, TIMED_GAMES)
        for done, wanted in pairwise([TIMED_GAMES, *_looks(self._request.games)]):
            self._bar.total = self._bar.n + sum(self._to_come(group, wanted) for group in self._unsettled)
            self._play_round(dispatcher, done, wanted)
            self._unsettled = [group for group in self._unsettled if self._needs_more(group, wanted)]
            if not self._unsettled:
                break

    def forget(self, culprit: Group | None) -> None:
        """A player that fails may have changed, so nothing that it had a part in is kept."""
        for group, journal in self.journals.items():
            if culprit in (group, self._baselines[group].group):
                journal.delete()

    def _play_round(self, dispatcher: Dispatcher, done: int, wanted: int) -> None:
        missing = {}
        for group in self._unsettled:
            games = ranges.without(self._first(group, wanted), self._first(group, done))
            recalled = self._recall(group, games) if group in self._resumed else []
            missing[group] = ranges.without(games, recalled)
        dispatcher.play(self._examiners, missing, self._foretell)

    def _recall(self, group: Group, games: ranges.Ranges) -> ranges.Ranges:
        """Counts those of a round's games that the journal has. Later ones must not sway this look."""
        recalled = []
        for game in self.journals[group].read():
            deal = range(game.deal, game.deal + 1)
            if ranges.within(games, deal) and game.deal not in self.tallies[group].results:
                self.tallies[group].add(*game)
                recalled.append(deal)
        self._bar.update(len(recalled))
        return ranges.merged(recalled)

    def _needs_more(self, group: Group, done: int) -> bool:
        if not self.tallies[group].games:
            raise CrescentError(f"every game of {group} kept killing workers")
        has_more = self._first(group, done + 1) != self._first(group, done)
        return has_more and not self.tallies[group].is_settled()

    def _first(self, group: Group, games: int) -> ranges.Ranges:
        return ranges.first(self._run.counted(group), min(games, self._request.games))

    def _new_tally(self, group: Group) -> Tally:
        games = ranges.size(self._first(group, self._request.games))
        return Tally(self._request.keeps_decisions, len(_looks(games)))

    def _to_come(self, group: Group, wanted: int) -> int:
        return max(ranges.size(self._first(group, wanted)) - self.tallies[group].games, 0)

    def _last_reviewed(self, group: Group) -> int:
        return self._first(group, REVIEWED_GAMES)[-1][-1]

    def _copy_results(self, group: Group) -> None:
        for deal in chain.from_iterable(self._first(group, self._request.games)):
            if row := self._replayer.row(group, deal):
                self.tallies[group].results[deal] = row["won"], None

    def _start_workers(self) -> Dispatcher:
        memory = max(_SEARCH_MEMORY + each.baseline.memory for each in self._examiners.values())
        crew = Crew(self._request.workers, None, memory, self._signals, self._stack)
        games = sum(self._to_come(group, FIRST_LOOK) for group in self._examiners)
        with self._signals.allowed():
            crew.prepare(list(self._examiners.values()), games)
        self._workers, _ = crew.pool().slots()
        self._bar = self._stack.enter_context(Bar(games))
        source = self._run.source
        return Dispatcher(
            source, crew.pool(), self._signals, self._keep, self._skip, lambda *_: None, "findings"
        )

    def _keep(self, group: Group, chunks: list[Chunk], result: Result) -> None:
        deals, outcomes = joined(chunks)
        finished = []
        for deal, outcome, found in zip(deals.tolist(), outcomes, result.value, strict=True):
            replayed = as_row(outcome, deal)
            self._require_as_stored(group, replayed)
            self.tallies[group].add(deal, replayed["won"], found)
            finished.append(Finished(deal, replayed["won"], found))
            if found.seconds:
                self._forecast.add(group, found.seconds)
            baseline = self._baselines[group]
            # The solver's rows may be those of another version, or copied from a smaller search.
            if baseline.group in self._run.groups and not is_solver(baseline.player.policy_choice):
                _, baseline_won = self.tallies[group].results[deal]
                self._require_as_stored(baseline.group, {"deal": deal, "won": baseline_won})
        self.journals[group].append(finished)
        self._bar.update(len(deals))

    def _require_as_stored(self, group: Group, replayed: Row) -> None:
        if row := self._replayer.row(group, replayed["deal"]):
            require_same(replayed, self._run.source, group, row)

    def _skip(self, group: Group, deal: int, death: str) -> None:
        game = in_words(self._run.source, [deal])
        label = self._replayer.labels[group.id].text
        self.warnings.append(f"{label} is diagnosed without {game}, which kept killing workers ({death}).")

    def _foretell(self) -> None:
        if self._forecast.is_due(self._unsettled):
            to_come = {
                group: GamesToCome(
                    self._to_come(group, FIRST_LOOK), self._to_come(group, self._request.games)
                )
                for group in self._unsettled
            }
            if words := self._forecast.make(to_come, self._workers):
                say(words)
