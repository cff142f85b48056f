"""Which version each plug-in plays under in a run, so that stored rows are reused only if they are its own.

A stored version of the same source is kept if the files that it read are unchanged, and a spread of its
deals plays as their rows say. Otherwise the plug-in gets a new version. That covers the files which it reads
in a *trial*: a few deals, the same in every run.
"""

import math
import os
import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from typing import Literal

import numpy as np

from crescent_cli.books.book import Source, only
from crescent_cli.books.names import in_words
from crescent_cli.errors import CrescentError
from crescent_cli.policies.base import parameters_of
from crescent_cli.policies.choices import Choice
from crescent_cli.policies.option_text import origin_named, read_stored
from crescent_cli.policies.parameters import spell
from crescent_cli.policies.players import Player, pair, stored_choice
from crescent_cli.policies.plugins.inputs import Inputs, changed, digests
from crescent_cli.policies.plugins.loaded import UnrepeatableError
from crescent_cli.policies.plugins.loading import Plugin, source_version_of, variant_of
from crescent_cli.policies.registry import POLICY, STRATEGY, Role
from crescent_cli.runs import logs, ranges
from crescent_cli.runs.groups import Group, PluginKey
from crescent_cli.runs.storage.manifest import PluginRecord
from crescent_cli.runs.storage.store import Store
from crescent_cli.runs.workers.batches import Batch, Call, Result
from crescent_cli.text import listed

CHECKED_DEALS = 64
"""Of a plug-in's stored deals, shared among its groups."""
CHECKED_WITHOUT_A_RECORD = 4096
"""The same for a plug-in that reads files, in a run that does not say what they held."""
TRIAL_DEALS, TRIAL_SEED = 32, 0
"""Shared in the same way."""
FEWEST_DEALS = 4
"""For any one group."""
_MOST_STRETCHES = 4

Work = Callable[[Sequence[Batch | Call]], list[Result]]
"""Has workers do some things, and gives their results in order."""


@dataclass
class _Candidate:
    """One of a command's plug-ins, under all of its names."""

    plugin: Plugin
    is_stored: bool = False
    inputs: Inputs = field(default_factory=dict)
    refuted: dict[PluginKey, str] = field(default_factory=dict)
    """Each stored version that is not its own, with the reason."""


class Versions:
    """Settles the names and versions of some players' plug-ins: `match`, and then `settle`."""

    def __init__(self, players: Sequence[Player], store: Store) -> None:
        self._players = players
        self._store = store
        self._manifest = store.manifest
        self._candidates: dict[tuple[str, str], _Candidate] = {}
        for plugin in (plugin for player in players for plugin in player.plugins):
            self._candidates.setdefault(plugin.identity, _Candidate(plugin))
        keys = (key for group in store.manifest.groups for key in group.keys)
        self._stored_keys = list(dict.fromkeys(keys))[::-1]
        """The newest come first."""
        self.reasons: list[str] = []
        """Why a plug-in that the run knows does not get its rows, in sentences."""

    @property
    def players(self) -> dict[Group, Player]:
        """Each once, under the names and versions that are known so far."""
        return {Group.of(player): player for player in map(self._known, self._players)}

    def _known(self, player: Player) -> Player:
        policy, strategy = map(self._known_choice, (player.policy_choice, player.strategy_choice))
        return replace(player, policy_choice=policy, strategy_choice=strategy)

    def _known_choice(self, choice: Choice) -> Choice:
        if isinstance(choice.origin, Plugin):
            return replace(choice, origin=self._candidates[choice.origin.identity].plugin)
        return choice

    @property
    def renamings(self) -> list[str]:
        """A sentence for each name that gave way to another."""
        plugins = (plugin for player in self._players for plugin in player.plugins)
        names = {plugin.name: self._candidates[plugin.identity].plugin.name for plugin in plugins}
        return [
            f"The run has another name for the same plug-in, so {given} is stored as {used}."
            for given, used in names.items()
            if given != used
        ]

    # ---- Stored versions

    def match(self, work: Work) -> None:
        """Gives each plug-in the stored version whose rows are its own, if there is one."""
        for candidate in self._candidates.values():
            own = [key for key in self._stored_keys if self._may_be(candidate.plugin, key)]
            for key in sorted(own, key=lambda key: key[0] != candidate.plugin.name):
                players = dict(self._stored_players(candidate.plugin.known_as(*key), key))
                if not players and self._recorded_inputs(key) is None:
                    continue  # there is nothing to go by
                if reason := self._difference(candidate, key, players, work):
                    candidate.refuted[key] = reason
                else:
                    candidate.plugin = candidate.plugin.known_as(*key)
                    candidate.is_stored = True
                    break

    def _recorded_inputs(self, key: PluginKey) -> Inputs | None:
        return self._manifest.plugins[key].inputs if key in self._manifest.plugins else None

    def _may_be(self, plugin: Plugin, key: PluginKey) -> bool:
        name, version = key
        if source_version_of(version) != plugin.source_version:
            return False
        if name == plugin.name:
            return True
        if any(name == other.plugin.name for other in self._candidates.values()):
            return False
        with suppress(CrescentError):  # a name that leads nowhere from here may have been given elsewhere
            theirs = origin_named(name, POLICY)
            return not plugin.path or not isinstance(theirs, Plugin) or _same_file(plugin.path, theirs.path)
        return True

    def _difference(
        self, candidate: _Candidate, key: PluginKey, players: dict[Group, Player], work: Work
    ) -> str | None:
        """Why a stored version is not this plug-in's. The workers look, since the files may be theirs."""
        recorded = self._recorded_inputs(key)
        read = Inputs()
        if recorded:
            (result,) = work([Call(pickle.dumps(partial(digests, candidate.plugin.folder, list(recorded))))])
            if different := changed(recorded, result.value or dict.fromkeys(recorded)):
                return f"{listed(different)} {'has' if len(different) == 1 else 'have'} changed"
        reason = self._replay(players, CHECKED_DEALS, key, read, work)
        if recorded is None:
            if not reason and any(read.values()):
                reason = self._replay(players, CHECKED_WITHOUT_A_RECORD, key, read, work)
        elif new := changed(dict.fromkeys(read.keys() - recorded.keys()), read):
            reason = f"it now reads {listed(new)}"
        if not reason:
            candidate.inputs = (recorded or {}) | read
        return reason

    def _stored_players(self, plugin: Plugin, key: PluginKey) -> Iterator[tuple[Group, Player]]:
        """Those of the run's groups with this version whose other half is at hand."""
        for group in self._manifest.groups:
            if key in group.keys and self._store.contents.stored(group):
                with suppress(CrescentError):
                    policy = self._stored_choice(plugin, group.policy, group.keys[0], POLICY)
                    strategy = self._stored_choice(plugin, group.reshuffle_strategy, group.keys[1], STRATEGY)
                    yield group, pair(policy, strategy, group.rules)

    def _stored_choice(self, plugin: Plugin, text: str, key: PluginKey, role: Role) -> Choice:
        name, version = key
        if key == plugin.key:
            return read_stored(plugin, text, version, role)
        if name in role.builtins():
            return stored_choice(text, version, role)
        for other in self._candidates.values():  # no code is run that the command does not name
            if self._could_play_as(other, key):
                return read_stored(other.plugin.known_as(*key), text, version, role)
        raise CrescentError(f"{name} is not at hand")

    def _could_play_as(self, partner: _Candidate, key: PluginKey) -> bool:
        """As far as is known, so that one plug-in is not blamed for a change in the other."""
        if partner.is_stored or partner.refuted:
            return partner.is_stored and partner.plugin.key == key
        newest = next(each for each in self._stored_keys if each[0] == key[0])
        recorded = self._recorded_inputs(key) or {}
        is_unchanged = not changed(recorded, digests(partner.plugin.folder, recorded))
        return key == newest and self._may_be(partner.plugin, key) and is_unchanged

    def _replay(
        self, players: dict[Group, Player], count: int, key: PluginKey, inputs: Inputs, work: Work
    ) -> str | None:
        """Plays a spread of stored deals, and adds what the plug-in read to `inputs`."""
        contents = self._store.contents
        batches = [
            _batch(player, contents.source, group, deals, "check")
            for group, player in players.items()
            for deals in _spread(contents.stored(group), _share(count, len(players)))
        ]
        for batch, result in zip(batches, work(batches), strict=True):
            inputs |= _read_by(key, players[batch.group], result)
            if result.refused:
                raise UnrepeatableError(result.failure)
            if (deal := self._first_differing(batch, result)) is not None:
                return (
                    f"{in_words(batch.source, [deal])} of {batch.group} no longer plays as its row says, so "
                    "something else has changed, such as a library or an environment variable"
                )
        return None

    def _first_differing(self, batch: Batch, result: Result) -> int | None:
        played = batch.deals[: len(result.outcomes)]
        rows = self._store.contents.chunks(batch.group, [range(deal, deal + 1) for deal in played])
        for row, outcome in zip(rows, result.outcomes, strict=True):
            if row.outcomes[0] != outcome:
                return row.first
        return batch.deals[len(played)] if result.failure or result.death else None

    # ---- New versions

    def untried(self) -> list[Player]:
        """The players with a plug-in whose groups the run lacks."""
        return [
            player
            for group, player in self.players.items()
            if player.has_plugin and (group not in self._manifest.groups or not self._is_stored(player))
        ]

    def _is_stored(self, player: Player) -> bool:
        return all(self._candidates[plugin.identity].is_stored for plugin in player.plugins)

    def settle(self, work: Work) -> None:
        """Tries the new groups, gives the other plug-ins their versions, and puts it all in the manifest."""
        untried = self.untried()
        deals = range(_share(TRIAL_DEALS, len(untried)))
        results = work([_batch(player, TRIAL_SEED, Group.of(player), deals, "trial") for player in untried])
        for player, result in zip(untried, results, strict=True):
            if result.refused:  # any other failure is left for a deal that was asked for
                raise UnrepeatableError(result.failure)
            for plugin, observed in zip(player.plugins, result.observed, strict=False):
                self._candidates[plugin.identity].inputs |= observed.inputs
        for candidate in self._candidates.values():
            if not candidate.is_stored:
                self._give_new_version(candidate)
            self._record(candidate)
        for player, result in zip(untried, results, strict=True):
            self._manifest.trials[Group.of(self._known(player))] = _trial_words(result.outcomes)

    def _give_new_version(self, candidate: _Candidate) -> None:
        name, version = candidate.plugin.key
        if contents := sorted(filter(None, candidate.inputs.values())):
            version = variant_of(version, contents)
        while (name, version) in candidate.refuted:
            version = variant_of(version, "changed")
        candidate.plugin = candidate.plugin.known_as(name, version)
        if earlier := [key for key in self._stored_keys if key[0] == name and key != candidate.plugin.key]:
            reason = candidate.refuted.get(earlier[0], "its code, or a value that it names, has changed")
            self.reasons.append(f"{name} is a new version, so its deals are played afresh: {reason}.")

    def _record(self, candidate: _Candidate) -> None:
        if candidate.plugin.key not in self._manifest.plugins:
            parameters = parameters_of(candidate.plugin.load())
            defaults = {key: spell(declared.default) for key, declared in parameters.items()}
            since = None if candidate.is_stored else datetime.now(UTC).isoformat(timespec="microseconds")
            self._manifest.plugins[candidate.plugin.key] = PluginRecord(defaults, since=since)
        self._manifest.plugins[candidate.plugin.key].inputs = candidate.inputs
        self._store.keep_source(candidate.plugin)


def _same_file(one: str, other: str) -> bool:
    return os.path.realpath(one) == os.path.realpath(other)


def _share(deals: int, groups: int) -> int:
    return max(FEWEST_DEALS, deals // max(groups, 1))


def _spread(stored: ranges.Ranges, count: int) -> list[range]:
    """About so many deals, evenly spaced over the longest stretches."""
    stretches = sorted(stored, key=len, reverse=True)[:_MOST_STRETCHES]
    step = math.ceil(ranges.size(stretches) / count)
    return [deals[::step] for deals in stretches]


def _batch(
    player: Player, source: Source, group: Group, deals: range, purpose: Literal["check", "trial"]
) -> Batch:
    return Batch(pickle.dumps(player), only(source, deals), group, deals, logs.worker_level(), False, purpose)


def _read_by(key: PluginKey, player: Player, result: Result) -> Inputs:
    pairs = zip(player.plugins, result.observed, strict=False)
    return next((observed.inputs for plugin, observed in pairs if plugin.key == key), {})


def _trial_words(outcomes: np.ndarray) -> str:
    return " ".join(f"{outcome['moves']}/{outcome['cards_left']}" for outcome in outcomes)
