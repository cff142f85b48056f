"""Runs that are read together, in which one version of a plug-in may stand for different players.

A version covers what a plug-in was seen to read before its run began. So two runs can give the same one to
plug-ins that read different files later on, or that depend on something else, such as the environment.
"""

import os
from collections.abc import Iterable
from pathlib import Path

from crescent_cli.policies.plugins.inputs import changed
from crescent_cli.policies.plugins.loading import variant_of
from crescent_cli.runs.groups import PluginKey
from crescent_cli.runs.storage.reading import Run, open_run


def open_together(paths: Iterable[str | os.PathLike[str]]) -> list[Run]:
    """Each run once. A plug-in that is known to differ from an earlier run's gets another version."""
    runs: list[Run] = []
    for path in {Path(path).resolve(): path for path in paths}.values():
        run = open_run(path)
        for name, version in list(run.plugins):
            while any(_differ(earlier, run, (name, version)) for earlier in runs):
                other = variant_of(version, "in another run")
                run = run.with_version((name, version), other)
                version = other
        runs.append(run)
    return runs


def _differ(first: Run, second: Run, plugin: PluginKey) -> bool:
    if plugin not in first.plugins:
        return False
    if changed(first.plugins[plugin].inputs or {}, second.plugins[plugin].inputs or {}):
        return True
    shared = [group for group in first.trials.keys() & second.trials.keys() if plugin in group.keys]
    # A trial of a slow plug-in may have been cut short.
    return any(
        one != other
        for group in shared
        for one, other in zip(first.trials[group].split(), second.trials[group].split(), strict=False)
    )


def in_order_of_age(runs: list[Run], name: str, versions: set[str]) -> list[str] | None:
    """Some versions of a plug-in from the oldest, if the runs say which that is."""
    times = {
        version: [run.plugins[name, version].since for run in runs if (name, version) in run.plugins]
        for version in versions
    }
    if all(own and all(own) for own in times.values()):
        return sorted(versions, key=lambda version: min(filter(None, times[version])))
    for run in runs:
        played = [version for each, version in run.plugins if each == name and version in versions]
        if len(played) == len(versions):
            return played
    return None
