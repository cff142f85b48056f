"""A simulation from start to end: open the run, find what is missing, play it, store it and count it."""

import copy
import logging
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace

import numpy as np

from crescent_cli.game.outcomes import NULL
from crescent_cli.policies.plugins.loaded import Observed, UnrepeatableError
from crescent_cli.runs import ranges, reuse
from crescent_cli.runs.groups import Group
from crescent_cli.runs.logs import Bar, say
from crescent_cli.runs.ranges import Ranges
from crescent_cli.runs.settings import Settings
from crescent_cli.runs.signals import Interrupted, Signals
from crescent_cli.runs.stopping import Contest, contests, rounds
from crescent_cli.runs.storage.journal import Chunk
from crescent_cli.runs.storage.store import Store, open_store
from crescent_cli.runs.summary import Summary, Tally
from crescent_cli.runs.versions import Versions
from crescent_cli.runs.workers.batches import Batch, Call, InHand, Result
from crescent_cli.runs.workers.crew import Crew
from crescent_cli.runs.workers.dispatch import Dispatcher, PlayerError, results_of
from crescent_cli.text import counted

log = logging.getLogger(__name__)


def simulate(settings: Settings) -> Summary:
    """Plays whatever the run lacks of the deals asked for. However this ends, finished deals are stored."""
    began = time.monotonic()
    simulation = None
    try:
        with Signals() as signals, ExitStack() as stack:
            with signals.allowed():
                store = stack.enter_context(open_store(settings.folder, settings.seed, settings.rules, say))
            store.recover()
            simulation = _Simulation(settings, store, signals, stack)
            simulation.run()
    except KeyboardInterrupt:
        held = simulation.in_hand if simulation else []
        raise Interrupted.with_work_stored(held, settings.folder) from None
    seconds = time.monotonic() - began
    stopped = set(simulation.tallies) if simulation.contests else store.manifest.stopped
    others = bool(store.manifest.groups.keys() - simulation.tallies.keys())
    return Summary(
        simulation.settings,
        store.contents.source,
        simulation.asked,
        simulation.tallies,
        simulation.contests,
        stopped,
        seconds,
        others,
        store.manifest.defaults,
        simulation.new_versions,
    )


class _Simulation:
    """Without a precision there is one round, of all the deals."""

    def __init__(self, settings: Settings, store: Store, signals: Signals, stack: ExitStack) -> None:
        self.settings = settings
        self._store = store
        self._signals = signals
        self._stack = stack
        self.tallies: dict[Group, Tally] = {}
        self.contests: list[Contest] = []
        self.new_versions: list[str] = []
        self.in_hand: list[InHand] = []
        """What the workers were playing when interrupted, longest first."""
        memory = max(player.memory for player in settings.players.values())
        self._crew = Crew(settings.workers, settings.scheduler, memory, signals, stack)
        self.asked = [settings.deals]
        self._dispatcher: Dispatcher | None = None
        self._round: Ranges = []
        self._ends: dict[Group, np.ndarray] = {}
        self._with_state: set[str] = set()

    @property
    def _groups(self) -> list[Group]:
        return list(self.settings.players)

    def run(self) -> None:
        before = copy.deepcopy(self._store.manifest)
        try:
            self._settle_versions()
            self._store.expect_room(self._groups)
            if self.settings.games:
                self.asked = self._store.add_games(self.settings.games)
            self._say_what_is_reused()
            self._play_rounds()
        except BaseException as error:
            if isinstance(error, KeyboardInterrupt):
                self.in_hand = self._crew.in_hand()
            if not any(tally.deals > tally.reused for tally in self.tallies.values()):
                self._store.restore(before)
            elif isinstance(error, PlayerError | UnrepeatableError):
                self._store.forget_empty(self._groups)
                say(f"Stopping. The deals that finished are stored in {self._store.folder}.")
            raise
        if not any(tally.deals for tally in self.tallies.values()):
            self._store.restore(before)  # every deal was skipped

    def _settle_versions(self) -> None:
        asked = list(self.settings.players.values())
        versions = Versions(asked, self._store)
        versions.match(self._check)
        if versions.untried():
            with self._signals.allowed():
                self._crew.prepare(list(versions.players.values()), len(asked) * len(self.settings.deals))
        versions.settle(self._try)
        self.settings = replace(self.settings, players=versions.players)
        self.new_versions = versions.reasons
        for sentence in [*versions.renamings, *versions.reasons]:
            say(sentence)

    def _check(self, work: Sequence[Batch | Call]) -> list[Result]:
        """There may be nothing else to play, and one worker has finished before a second has started."""
        if not work:
            return []
        return results_of(work, self._crew.pool(), self._signals, at_once=1)

    def _try(self, work: Sequence[Batch | Call]) -> list[Result]:
        return results_of(work, self._crew.pool(), self._signals, at_once=len(work)) if work else []

    def _play_rounds(self) -> None:
        self.tallies = {group: Tally() for group in self._groups}
        self.contests = contests(self._groups, self.settings.precision) if self.settings.precision else []
        if not self.contests:
            self._play_round(self._groups, self.asked)
            return
        for deals in rounds(self.settings.deals):
            if not (playing := [group for contest in self.contests for group in contest.playing]):
                return
            log.info("A round of deals %d to %d for %d groups.", deals[0], deals[-1], len(playing))
            self._ends = {group: np.full(len(deals), NULL, np.int8) for group in playing}
            self._play_round(playing, [deals])
            for contest in self.contests:
                contest.judge(self._ends)

    def _play_round(self, groups: list[Group], deals: Ranges) -> None:
        settings = self.settings
        self._round = deals
        missing = self._missing(groups, deals)
        with self._signals.allowed():
            for group in groups:
                for chunk in self._store.contents.chunks(group, deals):
                    self._count(group, chunk)
                    self.tallies[group].reused += len(chunk.outcomes)
            if missing:
                self._expect(groups, _rows(missing))
        self._store.ask(groups, deals, settings.command, settings.deals.start if self.contests else None)
        for stage in reuse.in_order_of_play({group: settings.players[group] for group in missing}):
            for group in stage:
                self._copy_decided(group)
            assert self._dispatcher  # `_expect` has made one
            self._dispatcher.play(settings.players, self._missing(stage, deals), self._store.publish_if_due)

    def _missing(self, groups: list[Group], deals: Ranges) -> dict[Group, Ranges]:
        """The deals that are in no part. Those in journals are of earlier rounds."""
        stored = self._store.contents.stored
        return {group: left for group in groups if (left := ranges.without(deals, stored(group)))}

    def _say_what_is_reused(self) -> None:
        asked = len(self._groups) * len(self.settings.deals)
        folder = self._store.folder
        if reused := asked - _rows(self._missing(self._groups, self.asked)):
            rows = "what is needed of the" if self.contests else f"{reused:,} of the {asked:,}"
            say(f"Reusing {rows} rows asked for, which {folder} has already.")

    def _expect(self, groups: list[Group], rows: int) -> None:
        """Gets ready to play more rows. Workers start only once there are some."""
        if self._dispatcher:
            self._bar.total = (self._bar.total or 0) + rows
        else:
            missing = self._missing(groups, self.asked)
            self._crew.prepare([self.settings.players[group] for group in missing], _rows(missing))
            self._dispatcher = Dispatcher(
                self._store.contents.source,
                self._crew.pool(),
                self._signals,
                self._keep,
                self._skip,
                self._note,
            )
            self._bar: Bar = self._stack.enter_context(Bar(rows))
        if self.contests:  # the bar can see no further than this round
            scope = f"{counted(len(groups), 'group')} to deal {self._round[-1][-1]:,}"
            self._bar.set_description(scope, refresh=False)

    def _copy_decided(self, group: Group) -> None:
        store = self._store
        tally = self.tallies[group]
        for other in list(store.manifest.groups):
            if reuse.inherits(group, self.settings.players[group], other):
                store.publish()  # only parts are read
                wanted = ranges.without(self._round, store.contents.stored(group))
                for chunk in reuse.decided_rows(store.contents, other, wanted):
                    self._signals.check()
                    self._keep(group, [chunk])
                    tally.copied += len(chunk.outcomes)
                    store.publish_if_due()
                store.publish()  # so that these rows no longer count as missing
        if tally.copied and not self.contests:
            left = ranges.size(self._round) - tally.deals
            say(f"Copied {tally.copied:,} decided rows to {group.policy}, which leaves {left:,} to search.")

    def _keep(self, group: Group, chunks: list[Chunk], result: Result | None = None) -> None:
        self._store.add(group, *chunks)
        for chunk in chunks:
            self._count(group, chunk)
        if result:
            self.tallies[group].seconds += result.seconds
        played = sum(len(chunk.outcomes) for chunk in chunks)
        self._bar.advance(played, sum(tally.wins for tally in self.tallies.values()))

    def _note(self, group: Group, observed: list[Observed]) -> None:
        for plugin, (inputs, state) in zip(self.settings.players[group].plugins, observed, strict=False):
            self._store.note_inputs(plugin.key, inputs)
            if state and plugin.name not in self._with_state:
                self._with_state.add(plugin.name)
                say(
                    f"{plugin.name} changes {state} as it plays, so it is loaded afresh for each deal, and "
                    "no deal sees another. For speed, keep state on `self`, and caches in `functools.cache`."
                )

    def _skip(self, group: Group, deal: int, death: str) -> None:
        self._store.skip(group, deal)
        self.tallies[group].skipped[deal] = death
        self._bar.update(1)

    def _count(self, group: Group, chunk: Chunk) -> None:
        self.tallies[group].add(chunk.outcomes)
        if self.contests:
            first = chunk.first - self._round[0].start
            self._ends[group][first : first + len(chunk.outcomes)] = chunk.outcomes["end"]


def _rows(deals: dict[Group, Ranges]) -> int:
    return sum(map(ranges.size, deals.values()))
