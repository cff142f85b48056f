"""A run's manifest: its format, seed and rules, and the deals that each group was asked to play.

It does not list the parts. They describe themselves, so storing one is a single step.
"""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from crescent_cli.errors import CrescentError, InputError
from crescent_cli.game.deals import MAX_NUMBER
from crescent_cli.game.rules import Rules
from crescent_cli.runs import ranges
from crescent_cli.runs.formats import FORMATS, NEWEST, Format, format_for
from crescent_cli.runs.groups import Defaults, Group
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

    def ask(self, deals: range) -> None:
        same_start = [other for other in self.asked if other.start == deals.start]
        others = [other for other in self.asked if other.start != deals.start]
        self.asked = [*others, max([deals, *same_start], key=len)]

    def adopt(self, stored: Ranges) -> None:
        """For shards in one folder, where one manifest is left: counts what adjoins its ranges."""
        starts = ranges.merged(deals[:1] for deals in self.asked)
        for deals in stored:
            if ranges.within(starts, deals):
                self.ask(deals)

    def gap_free(self, stored: Ranges) -> Ranges:
        """The stored deals that come before each range's first gap. A skipped deal is not a gap."""
        settled = ranges.merged([*stored, *(range(deal, deal + 1) for deal in self.skipped)])
        starts = [
            at for deals in self.asked for at in ranges.within(settled, deals) if at.start == deals.start
        ]
        return [deals for start in ranges.merged(starts) for deals in ranges.within(stored, start)]


@dataclass
class Manifest:
    seed: int
    rules: Rules
    groups: dict[Group, Requests] = field(default_factory=dict)
    commands: list[str] = field(default_factory=list)
    stopped: set[Group] = field(default_factory=set)
    """The groups whose number of deals a precision has decided."""
    defaults: Defaults = field(default_factory=dict)

    def write(self, folder: Path) -> None:
        stored = format_for(self.rules)
        document = {
            "format": stored.number,
            "written_by": f"crescent {__version__}",
            "seed": self.seed,
            "rules": stored.rule_fields(self.rules),
            "commands": self.commands,
            "groups": [
                {
                    "id": group.id,
                    "columns": group.columns(),
                    "asked": [{"start": deals.start, "deals": len(deals)} for deals in requests.asked],
                    "skipped": requests.skipped,
                    **({"stopped": True} if group in self.stopped else {}),
                }
                for group, requests in self.groups.items()
            ],
        }
        if self.defaults:
            document["plugins"] = [
                {"name": name, "version": version, "defaults": defaults}
                for (name, version), defaults in self.defaults.items()
            ]
        files.write_whole(folder / files.MANIFEST, (json.dumps(document, indent=2) + "\n").encode())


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
    manifest = Manifest(_number(document["seed"]), Rules(**document["rules"]), {}, commands)
    for entry in document["groups"]:
        group = Group.from_columns(entry["columns"], stored)
        if group.id != entry["id"] or group.rules != manifest.rules:
            raise ValueError("a group was altered")
        asked = [_deals(deals["start"], deals["deals"]) for deals in entry["asked"]]
        _number(ranges.size(asked))
        manifest.groups[group] = Requests(asked, [_number(deal) for deal in entry["skipped"]])
        if entry.get("stopped"):
            manifest.stopped.add(group)
    for plugin in document.get("plugins", ()):
        manifest.defaults[plugin["name"], plugin["version"]] = dict(plugin["defaults"])
    return manifest


def _deals(start: int, count: int) -> range:
    return range(_number(start), _number(start + _number(count) - 1) + 1)


def _number(value: object) -> int:
    if not isinstance(value, int) or not 0 <= value <= MAX_NUMBER:
        raise ValueError("a number is out of range")
    return value
