"""The player behind a run's rows: with the user's own copy of each plug-in, or else with the run's.

A run may come from anyone. So no file inside it is run, unless the user says that it is trusted.
"""

from pathlib import Path

from crescent_cli.errors import InputError
from crescent_cli.policies.choices import Choice
from crescent_cli.policies.option_text import read_stored
from crescent_cli.policies.players import OtherVersionError, Player, pair, stored_origin
from crescent_cli.policies.plugins.inputs import changed, digests
from crescent_cli.policies.plugins.loading import Plugin, SourcePlugin
from crescent_cli.policies.registry import POLICY, STRATEGY, Origin, Role
from crescent_cli.runs.groups import Group, PluginKey
from crescent_cli.runs.storage import sources
from crescent_cli.runs.storage.reading import Run
from crescent_cli.text import listed, printable

_TRUST = "add --trust-code (trust_code=True in Python), but only if you trust whoever made the run"


def stored_player(run: Run, group: Group, trust_code: bool) -> Player:
    """Raises `InputError` unless it is at hand as it was, with the files that it read."""
    policy = _choice(run, group.policy, group.keys[0], POLICY, trust_code)
    strategy = _choice(run, group.reshuffle_strategy, group.keys[1], STRATEGY, trust_code)
    return pair(policy, strategy, group.rules)


def require_same_inputs(run: Run, player: Player) -> None:
    for plugin in player.plugins:
        if different := _changed_inputs(run, plugin):
            raise _other_contents(plugin, different)


def _choice(run: Run, text: str, key: PluginKey, role: Role, trust_code: bool) -> Choice:
    return read_stored(_origin(run, text, key, role, trust_code), text, key[1], role)


def _origin(run: Run, text: str, key: PluginKey, role: Role, trust_code: bool) -> Origin:
    name, version = key
    try:
        origin = stored_origin(text, version, role)
    except InputError as error:
        if not sources.is_kept(run.path, version):
            raise
        if trust_code:
            return _kept(run, key)
        cause = error.cause if isinstance(error, OtherVersionError) else f"{name} cannot be found from here"
        raise InputError(
            f"{printable(cause)}. The run has a copy of the code. To run that, {_TRUST}"
        ) from None
    if not isinstance(origin, Plugin):
        return origin
    if not trust_code and _lies_inside(origin, run.path):
        raise InputError(f"{printable(name)} is code from inside the run. To run it, {_TRUST}")
    if different := _changed_inputs(run, origin):
        if trust_code and sources.is_kept(run.path, version):
            return _kept(run, key)
        raise _other_contents(origin, different)
    return origin


def _lies_inside(plugin: Plugin, run: Path) -> bool:
    modules = plugin.snapshot.modules.values() if isinstance(plugin, SourcePlugin) else ()
    return any(Path(module.path).resolve().is_relative_to(run.resolve()) for module in modules)


def _kept(run: Run, key: PluginKey) -> Plugin:
    """The run keeps no data, which is looked for where the plug-in played, and then from here."""
    homes = filter(None, [sources.played_in(run.path, key[1]), Path.cwd()])
    plugins = [sources.kept_plugin(run.path, key, home) for home in homes]
    for plugin in plugins:
        if not _changed_inputs(run, plugin):
            return plugin
    raise _other_contents(plugins[0], _changed_inputs(run, plugins[0]))


def _changed_inputs(run: Run, plugin: Plugin) -> list[str]:
    stored = run.plugins.get(plugin.key)
    inputs = (stored and stored.inputs) or {}
    return changed(inputs, digests(plugin.folder, inputs, plugin.home))


def _other_contents(plugin: Plugin, files: list[str]) -> InputError:
    return InputError(
        f"this row was played by {plugin.name} with other contents in {listed(files)}. "
        "Restore them, or simulate the deal again"
    )
