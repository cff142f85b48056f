"""Plays the search's games on `simulate`'s workers, and keeps them, so that a search resumes.

Each candidate has a journal in the run's `_searches/`. A search that starts again finds its games there.
"""

import json
import shutil
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from crescent_cli.errors import CrescentError
from crescent_cli.game.outcomes import OUTCOME
from crescent_cli.policies.players import Player
from crescent_cli.policies.plugins.inputs import Inputs, changed, digests, require_unchanged
from crescent_cli.policies.plugins.loaded import Observed
from crescent_cli.runs import ranges
from crescent_cli.runs.groups import Group
from crescent_cli.runs.logs import Bar, say
from crescent_cli.runs.signals import Signals
from crescent_cli.runs.storage import files, journal
from crescent_cli.runs.storage.journal import Chunk
from crescent_cli.runs.storage.store import Store
from crescent_cli.runs.workers.batches import Result
from crescent_cli.runs.workers.crew import Crew
from crescent_cli.runs.workers.dispatch import Dispatcher
from crescent_cli.text import listed
from crescent_cli.tuning.space import Candidate, Space

_INPUTS = "inputs.json"


class SearchGames:
    def __init__(self, space: Space, seed: int, store: Store, crew: Crew, signals: Signals, bar: Bar) -> None:
        self._space = space
        self._seed = seed
        self._store = store
        self._crew = crew
        self._signals = signals
        self._bar = bar
        self._folder = store.folder / files.SEARCHES
        self._plugins = space.player(space.defaults).plugins
        self._dispatcher: Dispatcher | None = None
        self._chunks: dict[Group, list[Chunk]] = {}
        """Those of the present round's candidates."""
        self._inputs: dict[str, Inputs] = {}
        """What each version of a plug-in has read."""
        self._forget_if_stale()

    def play(self, candidates: Sequence[Candidate], deals: range) -> dict[Candidate, np.ndarray]:
        """Only what the journals lack is played."""
        self._signals.check()
        self._chunks = {}
        players = {Group.of(player): player for player in map(self._space.player, candidates)}
        held = {group: ranges.merged(chunk.deals for chunk in self._stored(group)) for group in players}
        missing = {group: left for group in players if (left := ranges.without([deals], held[group]))}
        rows = sum(map(ranges.size, missing.values()))
        self._bar.update(len(players) * len(deals) - rows)
        if missing:
            self._started(list(players.values()), rows).play(players, missing, lambda: None)
        return {
            candidate: self._outcomes(group, deals)
            for candidate, group in zip(candidates, players, strict=True)
        }

    def _started(self, players: list[Player], rows: int) -> Dispatcher:
        if self._dispatcher is None:
            with self._signals.allowed():
                self._crew.prepare(players, rows)
            pool = self._crew.pool()
            self._dispatcher = Dispatcher(self._seed, pool, self._signals, self._keep, self._skip, self._note)
        return self._dispatcher

    def _stored(self, group: Group) -> list[Chunk]:
        if group not in self._chunks:
            path = self._folder / group.id
            self._chunks[group] = journal.read(path)
            with self._store.writing():
                journal.drop_torn_end(path, self._chunks[group])
        return self._chunks[group]

    def _outcomes(self, group: Group, deals: range) -> np.ndarray:
        outcomes = np.zeros(len(deals), OUTCOME)
        for chunk in self._stored(group):
            for shared in ranges.within([chunk.deals], deals):
                outcomes[shared.start - deals.start : shared.stop - deals.start] = chunk.only(shared).outcomes
        return outcomes

    def _keep(self, group: Group, chunks: list[Chunk], _result: Result) -> None:
        with self._store.writing():
            journal.append(self._folder / group.id, *chunks)
        self._chunks[group] += chunks
        self._bar.update(sum(len(chunk.outcomes) for chunk in chunks))

    def _skip(self, group: Group, deal: int, death: str) -> None:
        raise CrescentError(
            f"deal {self._seed}:{deal} keeps killing workers under {group} ({death}). Fix the cause, then "
            "run the same command again"
        )

    def _note(self, _group: Group, observed: list[Observed]) -> None:
        for plugin, (read, _) in zip(self._plugins, observed, strict=False):
            known = self._inputs.setdefault(plugin.version, {})
            require_unchanged(known, read, plugin.name)
            if read.keys() - known.keys():
                known |= read
                with self._store.writing():
                    self._folder.mkdir(exist_ok=True)
                    files.write_whole(self._folder / _INPUTS, json.dumps(self._inputs).encode())

    def _forget_if_stale(self) -> None:
        """A plug-in's code is in its candidates' ids, but its data is not."""
        with suppress(OSError, ValueError, TypeError, AttributeError):
            stored = json.loads((self._folder / _INPUTS).read_bytes())
            self._inputs = {version: dict(inputs) for version, inputs in stored.items()}
        for plugin in self._plugins:
            known = self._inputs.get(plugin.version, {})
            if different := changed(known, digests(plugin.folder, known)):
                say(f"The search starts afresh, since {plugin.name} reads {listed(different)}, now changed.")
                self._inputs = {}
                with self._store.writing():
                    shutil.rmtree(self._folder)
