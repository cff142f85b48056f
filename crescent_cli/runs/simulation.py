"""A simulation from start to end: open the run, find what is missing, play it and store it."""

import logging
import pickle
import time
from contextlib import ExitStack, closing

from crescent_cli.runs import budgets, ranges
from crescent_cli.runs.groups import Group
from crescent_cli.runs.progress import Bar, say
from crescent_cli.runs.ranges import Ranges
from crescent_cli.runs.settings import Settings
from crescent_cli.runs.signals import Interrupted, Signals
from crescent_cli.runs.storage.journal import Chunk
from crescent_cli.runs.storage.reading import listed
from crescent_cli.runs.storage.store import Store, open_store
from crescent_cli.runs.tally import Summary, Tally
from crescent_cli.runs.workers import compiling
from crescent_cli.runs.workers.dispatch import Dispatcher, Finished, PlayerError, Skipped
from crescent_cli.runs.workers.pools import LocalPool, Pool, default_workers

COMPILING = "Compiling the engine, which may take a minute. Later runs reuse the result."

log = logging.getLogger(__name__)


def simulate(settings: Settings) -> Summary:
    """Plays whatever the run lacks of the deals asked for. However this ends, finished deals are stored."""
    began = time.monotonic()
    tallies = {group: Tally() for group in settings.players}
    try:
        with Signals() as signals, ExitStack() as stack:
            with signals.allowed():
                store = stack.enter_context(open_store(settings.folder, settings.seed, settings.rules, say))
            store.recover()
            _Simulation(settings, store, signals, tallies).run()
    except KeyboardInterrupt as interrupt:
        in_hand = f" In hand: {listed(interrupt.args, '; ')}." if interrupt.args else ""
        raise Interrupted(
            f"Interrupted.{in_hand} Every finished deal is stored in {settings.folder}. "
            "Run the same command again to go on."
        ) from None
    return Summary(settings.folder, tallies, time.monotonic() - began)


class _Simulation:
    def __init__(
        self, settings: Settings, store: Store, signals: Signals, tallies: dict[Group, Tally]
    ) -> None:
        self._settings, self._store, self._signals, self._tallies = settings, store, signals, tallies

    @property
    def _wins(self) -> int:
        return sum(tally.wins for tally in self._tallies.values())

    def run(self) -> None:
        settings = self._settings
        self._store.expect_room(list(settings.players))
        missing = {group: deals for group in settings.players if (deals := self._missing(group))}
        with ExitStack() as stack:
            with self._signals.allowed():
                self._count_reused()
                pool = self._open_pool(missing, stack) if missing else None
            self._store.ask(list(settings.players), settings.deals, settings.command)
            if pool:
                bar = stack.enter_context(Bar(sum(map(ranges.size, missing.values()))))
                for stage in budgets.stages({group: settings.players[group] for group in missing}):
                    for group in stage:
                        self._copy_decided(group, bar)
                    self._play(stage, pool, bar)

    def _missing(self, group: Group) -> Ranges:
        return ranges.without([self._settings.deals], self._store.contents.stored(group))

    def _count_reused(self) -> None:
        for group, tally in self._tallies.items():
            for chunk in self._store.contents.chunks(group, [self._settings.deals]):
                tally.add(chunk.outcomes)
            tally.reused = tally.deals
        if reused := sum(tally.reused for tally in self._tallies.values()):
            asked = len(self._tallies) * len(self._settings.deals)
            say(
                f"Reusing {reused:,} of the {asked:,} rows asked for, which {self._store.folder} has already."
            )

    def _open_pool(self, missing: dict[Group, Ranges], stack: ExitStack) -> Pool:
        settings = self._settings
        if settings.scheduler:
            from crescent_cli.runs.workers.cluster import ClusterPool

            cluster = stack.enter_context(closing(ClusterPool(settings.scheduler, settings.workers, say)))
            cluster.check()
            return cluster
        players = [settings.players[group] for group in missing]
        workers = settings.workers or default_workers(max(player.memory for player in players))
        workers = min(workers, sum(map(ranges.size, missing.values())))
        log.info("Starting %d workers for %s.", workers, settings.folder)
        pool = stack.enter_context(closing(LocalPool(workers)))
        pool.crew.warm_up(workers, pickle.dumps(players[0]))
        compiling.prepare(players, lambda: say(COMPILING))
        return pool

    def _copy_decided(self, group: Group, bar: Bar) -> None:
        contents, tally = self._store.contents, self._tallies[group]
        for other in list(self._store.manifest.groups):
            if budgets.inherits(group, self._settings.players[group], other):
                for chunk in budgets.decided_rows(contents, other, self._missing(group)):
                    self._signals.check()
                    self._keep(group, chunk, bar)
                    tally.copied += len(chunk.outcomes)
                    self._store.publish_if_due()
                self._store.publish()  # so that these rows no longer count as missing
        if tally.copied:
            left = ranges.size(self._missing(group))
            say(f"Copied {tally.copied:,} decided rows to {group.policy}, which leaves {left:,} to search.")

    def _play(self, groups: list[Group], pool: Pool, bar: Bar) -> None:
        missing = {group: self._missing(group) for group in groups}
        try:
            for event in Dispatcher(self._settings, missing, pool, self._signals).events():
                match event:
                    case Finished(group, chunk):
                        self._keep(group, chunk, bar)
                    case Skipped(group, deal, death):
                        self._store.skip(group, deal)
                        self._tallies[group].skipped[deal] = death
                        bar.advance(1, self._wins)
                    case None:  # the workers have been given work, so now is the time to write
                        self._store.publish_if_due()
        except KeyboardInterrupt:
            raise KeyboardInterrupt(*sorted(pool.in_hand(), key=lambda held: -held.seconds)) from None
        except PlayerError:
            self._store.forget_empty(list(self._tallies))
            say(f"Stopping. The deals that finished are stored in {self._store.folder}.")
            raise
        self._store.publish()

    def _keep(self, group: Group, chunk: Chunk, bar: Bar) -> None:
        self._store.add(group, chunk)
        self._tallies[group].add(chunk.outcomes)
        bar.advance(len(chunk.outcomes), self._wins)
