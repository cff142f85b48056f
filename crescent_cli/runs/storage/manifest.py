"""A run's manifest: its format, seed and rules, and the deals that each group was asked to play.

It does not list the parts. They describe themselves, so storing one is a single step.
"""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from crescent_cli.errors import CrescentError, InputError
from crescent_cli.game.rules import Rules
from crescent_cli.game.shuffle import MAX_NUMBER
from crescent_cli.policies.plugins.inputs import Inputs
from crescent_cli.runs import ranges
from crescent_cli.runs.formats import FORMATS, NEWEST, Format, format_for
from crescent_cli.runs.groups import Defaults, Group, PluginKey
from crescent_cli.runs.ranges import Ranges
from crescent_cli.runs.storage import files
from crescent_cli.version import __version__


class DamagedManifestError(CrescentError):
    """The manifest is there, and makes no sense."""


@dataclass
class Requests:
    """What one group was asked to play. The ranges stay apart, as each has its own gap-free start."""

    asked: list[range] = field(default_factory=list)
    skipped: list[int] = field(default_factory=list)

    def ask(self, *more: range) -> None:
        """Of ranges with the same start, the longest is kept."""
        by_start = {deals.start: deals for deals in self.asked}
        for deals in more:
            by_start[deals.start] = max(deals, by_start.pop(deals.start, deals), key=len)
        self.asked = list(by_start.values())

    def adopt(self, stored: Ranges) -> None:
        """For shards in one folder, where one manifest is left: counts what adjoins its ranges."""
        starts = ranges.merged(deals[:1] for deals in self.asked)
        self.ask(*(deals for deals in stored if ranges.within(starts, deals)))

    def gap_free(self, stored: Ranges) -> Ranges:
        """The stored deals that come before each range's first gap. A skipped deal is not a gap."""
        settled = ranges.merged([*stored, *(range(deal, deal + 1) for deal in self.skipped)])
        starts = [
            at for deals in self.asked for at in ranges.within(settled, deals) if at.start == deals.start
        ]
        return [deals for start in ranges.merged(starts) for deals in ranges.within(stored, start)]


@dataclass
class PluginRecord:
    """What a run knows of one version of a plug-in. Older runs know only its defaults, or nothing."""

    defaults: dict[str, str]
    inputs: Inputs | None = None
    """The files that it has read."""
    since: str | None = None
    """When it first played in this run, in ISO 8601 and UTC."""


@dataclass
class Manifest:
    seed: int | None
    """None for a run of chosen games, whose deals are the entries of its book."""
    rules: Rules
    groups: dict[Group, Requests] = field(default_factory=dict)
    commands: list[str] = field(default_factory=list)
    stopped: set[Group] = field(default_factory=set)
    """The groups whose number of deals a precision has decided."""
    plugins: dict[PluginKey, PluginRecord] = field(default_factory=dict)
    """In the order in which they first played."""
    trials: dict[Group, str] = field(default_factory=dict)
    """For a group with a plug-in, how it played a few deals that are the same in every run: a word each."""

    @property
    def defaults(self) -> Defaults:
        return {plugin: record.defaults for plugin, record in self.plugins.items()}

    def write(self, folder: Path) -> None:
        stored = format_for(self.rules, has_book=self.seed is None)
        document = {
            "format": stored.number,
            "written_by": f"crescent {__version__}",
            "seed": self.seed,
            "rules": stored.rule_fields(self.rules),
            "commands": self.commands,
            "groups": [self._entry(group, stored) for group in self.groups],
        }
        if self.plugins:
            document["plugins"] = [
                {"name": name, "version": version, **asdict(record)}
                for (name, version), record in self.plugins.items()
            ]
        path = folder / files.MANIFEST
        data = (json.dumps(document, indent=2) + "\n").encode()
        if not path.exists() or path.read_bytes() != data:
            files.write_whole(path, data)

    def _entry(self, group: Group, stored: Format) -> dict[str, Any]:
        requests = self.groups[group]
        entry: dict[str, Any] = {
            "id": group.id,
            "columns": group.columns(stored),
            "asked": [{"start": deals.start, "deals": len(deals)} for deals in requests.asked],
            "skipped": requests.skipped,
        }
        if group in self.stopped:
            entry["stopped"] = True
        if group in self.trials:
            entry["trial"] = self.trials[group]
        return entry


def read_manifest(folder: Path) -> Manifest:
    path = folder / files.MANIFEST
    try:
        document = json.loads(path.read_bytes())
        version = _number(document["format"])
        if version <= NEWEST:
            return _parse(document, FORMATS[version])
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
        raise DamagedManifestError(
            f"{path} is damaged. Run the same `crescent simulate` again to rebuild it from the parts"
        ) from error
    raise newer_format(folder, version)


def newer_format(folder: Path, version: int) -> InputError:
    return InputError(
        f"the run {folder} has format version {version}, which is newer than the version {NEWEST} that "
        f"crescent {__version__} reads. Upgrade crescent to open it"
    )


def _parse(document: dict[str, Any], stored: Format) -> Manifest:
    commands = [str(command) for command in document["commands"]]
    seed = None if stored.has_book else _number(document["seed"])
    manifest = Manifest(seed, Rules(**document["rules"]), {}, commands)
    for entry in document["groups"]:
        group = Group.from_columns(entry["columns"], stored)
        if group.id != entry["id"] or group.rules != manifest.rules:
            raise ValueError("a group was altered")
        asked = [_deals(deals["start"], deals["deals"]) for deals in entry["asked"]]
        _number(ranges.size(asked))
        manifest.groups[group] = Requests(asked, [_number(deal) for deal in entry["skipped"]])
        if entry.get("stopped"):
            manifest.stopped.add(group)
        if "trial" in entry:
            manifest.trials[group] = str(entry["trial"])
    for plugin in document.get("plugins", ()):
        inputs, since = plugin.get("inputs"), plugin.get("since")
        manifest.plugins[plugin["name"], plugin["version"]] = PluginRecord(
            dict(plugin["defaults"]), None if inputs is None else dict(inputs), since and str(since)
        )
    return manifest


def _deals(start: int, count: int) -> range:
    return range(_number(start), _number(start + _number(count) - 1) + 1)


def _number(value: object) -> int:
    if not isinstance(value, int) or not 0 <= value <= MAX_NUMBER:
        raise ValueError("a number is out of range")
    return value
