"""The rows that a run's folder holds, and the one way to read rows from parts."""

import copy
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from crescent_cli.books.book import Book, Source
from crescent_cli.errors import CrescentError
from crescent_cli.game.rules import Rules, rule_flags
from crescent_cli.runs import ranges
from crescent_cli.runs.groups import Group, PluginKey
from crescent_cli.runs.ranges import Ranges
from crescent_cli.runs.storage import files
from crescent_cli.runs.storage.books import DamagedBookError, read_book
from crescent_cli.runs.storage.journal import Chunk
from crescent_cli.runs.storage.manifest import Manifest
from crescent_cli.runs.storage.parts import PART_NAME, Part, PartReader, Span, read_part


class Contents:
    """The sound parts of a folder by group, and the files that are something else."""

    def __init__(self, folder: Path, seed: int | None, rules: Rules) -> None:
        self.parts: dict[Group, list[Part]] = defaultdict(list)
        self.damaged: list[Path] = []
        self.foreign: dict[Path, str] = {}
        """Each sound part of another run, with how its seed or rules differ."""
        self.strays: list[str] = []
        self.stopped: set[Group] = set()
        self._stored: dict[Group, Ranges] = {}
        names = files.visible_names(folder)  # first, since a writer adds to the book before any part does
        self.source: Source = read_book(folder) if seed is None else seed
        for name in names:
            if PART_NAME.fullmatch(name):
                self._check(folder / name, seed, rules)
            else:
                self.strays.append(name)

    def add(self, part: Part) -> None:
        self.parts[part.group].append(part)
        if part.stopped:
            self.stopped.add(part.group)
        self._stored.pop(part.group, None)

    def take(self, group: Group) -> list[Part]:
        """Forgets a group's parts, and returns them."""
        self._stored.pop(group, None)
        return self.parts.pop(group)

    def with_version(self, plugin: PluginKey, version: str) -> "Contents":
        """The same parts, under the groups that have another version of a plug-in."""
        contents = copy.copy(self)
        contents.parts = {group.with_version(plugin, version): own for group, own in self.parts.items()}
        contents.stopped = {g.with_version(plugin, version) for g in self.stopped}
        contents._stored = {}
        return contents

    def stored(self, group: Group) -> Ranges:
        if group not in self._stored:
            self._stored[group] = ranges.merged(self._held(group))
        return self._stored[group]

    def repeats(self) -> Counter[Group]:
        """For each group whose parts overlap, how many rows are surplus."""
        return +Counter({g: ranges.size(self._held(g)) - ranges.size(self.stored(g)) for g in self.parts})

    def _held(self, group: Group) -> list[range]:
        return [deals for part in self.parts.get(group, ()) for deals in part.deals]

    def spans(self, group: Group, wanted: Ranges) -> list[Span]:
        return [span for part in self.parts.get(group, ()) for span in part.spans(wanted)]

    def chunks(self, group: Group, wanted: Ranges) -> Iterator[Chunk]:
        return read_once(self.spans(group, wanted))

    def _check(self, path: Path, seed: int | None, rules: Rules) -> None:
        part = read_part(path)
        if part is None:
            self.damaged.append(path)
        elif difference := differences((part.seed, part.group.rules), (seed, rules)):
            self.foreign[path] = difference
        elif isinstance(self.source, Book) and part.edition not in self.source.editions:
            self.foreign[path] = "other chosen games"
        else:
            self.add(part)


def differences(found: tuple[int | None, Rules], expected: tuple[int | None, Rules]) -> str:
    """Between two seeds with their rules, as in `--seed 7, not --seed 0`. Empty if there is none."""
    flags = (
        ["chosen games" if seed is None else f"--seed {seed}", *rule_flags(rules)]
        for seed, rules in (found, expected)
    )
    return ", and ".join(f"{one}, not {other}" for one, other in zip(*flags, strict=True) if one != other)


def read_once(spans: Iterable[Span]) -> Iterator[Chunk]:
    """One group's outcomes by ascending deal. A deal held twice comes once, and the two must agree."""
    reader = PartReader()
    furthest = None
    # A later part may fill an earlier one's gaps, so the order goes by spans of consecutive deals.
    for span in sorted(spans, key=lambda span: span.deals.start):
        deals = span.deals
        reader.forget_before(deals.start)
        if furthest and (shared := range(deals.start, min(deals.stop, furthest.deals.stop))):
            _expect_agreement(reader, furthest, span, shared)
            deals = deals[len(shared) :]
        if deals:
            furthest = span
            yield from reader.read(span, deals)


def _expect_agreement(reader: PartReader, first: Span, second: Span, deals: range) -> None:
    ours, theirs = (
        np.concatenate([chunk.outcomes for chunk in reader.read(span, deals)]) for span in (first, second)
    )
    if (differs := ours != theirs).any():
        part = first.part
        deal = deals[differs.argmax()]
        game = f"entry {deal}" if part.seed is None else f"deal {part.seed}:{deal}"
        raise disagreement(part.path, second.part.path, game, part.group)


def disagreement(first: Path, second: Path, game: str, group: Group) -> CrescentError:
    return CrescentError(
        f"{first} and {second} disagree on {game} of group {group.id} ({group}), so its play does not "
        "repeat itself. Keep them apart, or simulate them afresh"
    )


def contents_of(folder: Path, manifest: Manifest) -> Contents:
    contents = Contents(folder, manifest.seed, manifest.rules)
    if isinstance(book := contents.source, Book):
        asked = (deals for requests in manifest.groups.values() for deals in requests.asked)
        if any(deals.stop > len(book) for deals in asked):
            raise DamagedBookError(folder)
    return contents
