"""Reading a run, whether it is finished, interrupted or still being written."""

import copy
import os
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from pathlib import Path
from typing import Any

from crescent_cli.books.book import Book
from crescent_cli.books.names import short_name
from crescent_cli.errors import CrescentError, InputError
from crescent_cli.runs import ranges
from crescent_cli.runs.formats import format_for
from crescent_cli.runs.groups import Defaults, Group, PluginKey
from crescent_cli.runs.ranges import Ranges
from crescent_cli.runs.storage import files, journal, parts
from crescent_cli.runs.storage.contents import Contents, contents_of, read_once
from crescent_cli.runs.storage.journal import Chunk
from crescent_cli.runs.storage.manifest import Manifest, Requests, read_manifest
from crescent_cli.runs.storage.tables import to_table
from crescent_cli.text import counted, listed, printable


class Run:
    """A run as it was when opened.

    Easy deals finish first, so in an unfinished run only the gap-free start of each range is a fair
    sample. `united` gives just those rows, and may give none.
    """

    def __init__(self, path: Path, manifest: Manifest, contents: Contents) -> None:
        self.path = path
        self.seed = manifest.seed
        self.source = contents.source
        self.rules = manifest.rules
        self.commands = manifest.commands
        self.groups = list(manifest.groups)
        self.plugins = manifest.plugins
        self.trials = manifest.trials
        self.stopped = manifest.stopped | contents.stopped
        """The groups whose results decided their number of deals, which so need `sequential` intervals."""
        self._manifest = manifest
        self._contents = contents
        self._requests = manifest.groups
        self._counted = {group: own.gap_free(contents.stored(group)) for group, own in self._requests.items()}
        self._left_out: set[Group] = set()

    @property
    def book(self) -> Book | None:
        """Its games, if they were chosen."""
        return self.source if isinstance(self.source, Book) else None

    @property
    def defaults(self) -> Defaults:
        return self._manifest.defaults

    @property
    def warnings(self) -> list[str]:
        return list(self._warnings())

    def keep_only(self, groups: Container[Group]) -> None:
        """From now on the run reads as if it held no other group."""
        self._left_out = {group for group in self.groups if group not in groups}
        self.groups = [group for group in self.groups if group in groups]

    def with_version(self, plugin: PluginKey, version: str) -> "Run":
        """The same run, read as if one of its plug-ins had another version."""
        manifest = copy.copy(self._manifest)
        contents = self._contents.with_version(plugin, version)
        manifest.groups = {group.with_version(plugin, version): own for group, own in self._requests.items()}
        manifest.trials = {group.with_version(plugin, version): own for group, own in self.trials.items()}
        manifest.stopped = {group.with_version(plugin, version) for group in self.stopped}
        manifest.plugins = {
            (plugin[0], version) if key == plugin else key: record for key, record in self.plugins.items()
        }
        return Run(self.path, manifest, contents)

    def counted(self, group: Group) -> Ranges:
        """The deals that `united` gives."""
        return self._counted.get(group, [])

    def spans(self, group: Group, within: Ranges | None) -> list[parts.Span]:
        deals = self.counted(group)
        if within is not None:
            deals = [inside for bounds in within for inside in ranges.within(deals, bounds)]
        return self._contents.spans(group, deals)

    def row(self, group: Group, deal: int) -> dict[str, Any] | None:
        """One stored row, even if it lies beyond a gap."""
        if chunks := list(self._contents.chunks(group, [range(deal, deal + 1)])):
            stored = format_for(self.rules, has_book=self.book is not None)
            return to_table(self.source, group, chunks, stored).to_pylist()[0]
        return None

    def _warnings(self) -> Iterator[str]:
        unfinished = []
        unasked = 0
        every = dict.fromkeys([*self._requests, *self._contents.parts])
        for group in (group for group in every if group not in self._left_out):
            requests = self._requests.get(group, Requests())
            stored = self._contents.stored(group)
            asked = ranges.merged(requests.asked)
            fair = ranges.size(self.counted(group))
            skipped = [deal for deal in requests.skipped if not ranges.within(stored, range(deal, deal + 1))]
            unasked += ranges.size(ranges.without(stored, asked))
            if fair + len(skipped) < ranges.size(asked):
                unfinished.append(f"{fair:,} of {ranges.size(asked):,} deals for {group}")
            if skipped:
                names = listed([printable(str(short_name(self.source, deal))) for deal in skipped])
                yield f"{self.path} lacks deals that kept killing workers under {group}: {names}."
        if unfinished:
            yield (
                f"{self.path} is unfinished, so only the gap-free start of each range counts: "
                f"{listed(unfinished, '; ')}. Run the same `crescent simulate` again to finish it."
            )
        if unasked:
            yield (
                f"{self.path} has {unasked:,} rows that it was never asked to play, and they do not count. "
                "They may be a shard's. Ask `crescent simulate` for those deals, and it will reuse them."
            )
        if repeats := self._contents.repeats():
            yield (
                f"{overlap_note(self.path, repeats)} Each counts once here, but twice in other readers "
                "until you run `crescent simulate` on it again."
            )
        if self._contents.strays:
            yield stray_warning(self.path, self._contents.strays)


def united(runs: Sequence[Run], group: Group, within: Ranges | None = None) -> Iterator[Chunk]:
    """A group's counted outcomes in runs of one source, by ascending deal, each once. The runs must agree."""
    return read_once(span for run in runs for span in run.spans(group, within))


def open_run(path: str | os.PathLike[str]) -> Run:
    """Opens a run and checks every part. A damaged one is an error that names it."""
    folder = Path(path)
    try:
        _expect_run(folder)
        manifest = read_manifest(folder)
        # Journals first: if a writer turns one into a part meanwhile, its rows are in one or the other.
        journals = {group: journal.read(journal.journal_path(folder, group)) for group in manifest.groups}
        contents = contents_of(folder, manifest)
    except OSError as error:
        raise InputError(f"cannot read {error.filename or folder}: {error.strerror}") from error
    if contents.damaged:
        raise parts.DamagedPartError(*contents.damaged)
    if contents.foreign:
        whose = listed([f"{path.name} has {other}" for path, other in contents.foreign.items()], "; ")
        raise CrescentError(
            f"{folder} holds sound parts of another run: {whose}. Move them back to that run's folder"
        )
    for group, chunks in journals.items():
        if unpublished := journal.unpublished(chunks, contents.stored(group)):
            path = journal.journal_path(folder, group)
            contents.add(parts.in_memory(path, contents.source, group, unpublished))
    for group in contents.repeats().keys() & manifest.groups.keys():
        manifest.groups[group].adopt(contents.stored(group))
    return Run(folder, manifest, contents)


def overlap_note(folder: Path, repeats: Counter[Group]) -> str:
    return (
        f"{folder} has parts that overlap, as when shards are copied into one folder: "
        f"{counted(repeats.total(), 'row')} of {listed(list(repeats))} came twice."
    )


def stray_warning(folder: Path, names: list[str]) -> str:
    return (
        f"{folder} holds files that are not part of the run: {listed(names)}. They do not count here, "
        "but other readers may count them or fail, so move them out."
    )


def _expect_run(folder: Path) -> None:
    if (folder / files.MANIFEST).exists():
        return
    if not folder.exists():
        raise InputError(f"there is no run at {folder}. Check the path, or make one with `crescent simulate`")
    if not folder.is_dir():
        raise InputError(f"{folder} is a file, and a run is a folder. Name the folder that `simulate` filled")
    if inner := sorted(path.parent for path in folder.glob(f"*/{files.MANIFEST}")):
        raise InputError(f"{folder} is not a run, but holds some. Name one or more of: {listed(inner)}")
    if any(map(parts.PART_NAME.fullmatch, files.visible_names(folder))):
        raise InputError(
            f"{folder} has parts but no {files.MANIFEST}. Run `crescent simulate` on it to rebuild that"
        )
    raise InputError(f"{folder} is not a run. Name a folder that `crescent simulate` filled")
