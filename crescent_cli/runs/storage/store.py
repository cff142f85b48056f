"""Writing a run. Finished batches go to journals at once, and from there into parts.

Every step leaves a valid run behind, so a crash needs no repair beyond publishing the journals.
"""

import errno
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import numpy as np

from crescent_cli.books.book import Book
from crescent_cli.errors import CrescentError, InputError
from crescent_cli.game.outcomes import NULL
from crescent_cli.game.rules import Rules
from crescent_cli.notation.games import MAX_GAMES
from crescent_cli.policies.plugins.inputs import Inputs, require_unchanged
from crescent_cli.policies.plugins.loading import Plugin
from crescent_cli.runs import ranges
from crescent_cli.runs.groups import MAX_GROUPS, Group, PluginKey
from crescent_cli.runs.ranges import Ranges
from crescent_cli.runs.storage import files, journal, parts
from crescent_cli.runs.storage.books import extend_book
from crescent_cli.runs.storage.contents import read_once
from crescent_cli.runs.storage.folder import (
    expect_run_or_nothing,
    load,
    locked,
    other_settings,
    set_aside,
    set_journals_aside,
)
from crescent_cli.runs.storage.journal import Chunk
from crescent_cli.runs.storage.latest import mark_as_latest
from crescent_cli.runs.storage.manifest import Manifest, Requests
from crescent_cli.runs.storage.reading import overlap_note, stray_warning
from crescent_cli.runs.storage.sources import keep_source
from crescent_cli.text import Say, listed

PART_ROWS = 1 << 20
# Stopping publishes every journal, and must be quick.
JOURNAL_ROWS = 2 * PART_ROWS
# Other tools see only parts. Publishing at ever longer intervals shows them rows early, in few files.
FIRST_PUBLISHING_SECONDS = 2.0
PUBLISHING_SLOWDOWN = 4


class Store:
    """A run that this process has locked. Get one from `open_store`."""

    def __init__(
        self, folder: Path, seed: int | None, rules: Rules, say: Say, check_lock: Callable[[], None]
    ) -> None:
        self.manifest, self.contents = load(folder, seed, rules, say)
        self.folder = folder
        self._say = say
        self._check_lock = check_lock
        self._journaled: Counter[Group] = Counter()
        self._first_row_time: float | None = None
        self._publishing_age = FIRST_PUBLISHING_SECONDS

    def begin(self) -> None:
        """Makes the folder a run of this seed and these rules, though nothing has been asked of it yet."""
        self.recover()
        self._save_manifest()

    def expect_room(self, groups: list[Group]) -> None:
        if (total := len({*self.manifest.groups, *groups})) > MAX_GROUPS:
            raise InputError(
                f"{self.folder} would hold {total:,} groups, and the limit is {MAX_GROUPS}. Use another --out"
            )

    def add_games(self, games: Book) -> Ranges:
        """Adds the positions that the run's book lacks, and gives the entries of them all."""
        book = self.contents.source
        assert isinstance(book, Book)
        ours, theirs = book.dealt_with, games.dealt_with
        if ours is not None and theirs is not None and ours != theirs:
            raise other_settings(self.folder, f"--reshuffles {ours}, not --reshuffles {theirs}")
        entries = book.find(games)
        if len(new := np.flatnonzero(entries == NULL)):
            if (total := len(book) + len(new)) > MAX_GAMES:
                raise InputError(
                    f"{self.folder} would hold {total:,} games, and the limit is {MAX_GAMES:,}. "
                    "Use another --out"
                )
            entries[new] = np.arange(len(book), total)
            more = games if len(new) == len(games) else Book.empty() + games.excerpt(new)
            named = more.named_apart_from(book.names)
            if len(renamed := named.names[named.names != more.names]):
                self._say(
                    f"Since their names are taken, new positions are called {listed(renamed.tolist())}."
                )
            with self.writing():
                self.contents.source = extend_book(self.folder, book, named)
        return ranges.from_deals(np.sort(entries))

    def keep_source(self, plugin: Plugin) -> None:
        with self.writing():
            keep_source(self.folder, plugin)

    def ask(self, groups: list[Group], deals: Ranges, command: str, rounds_from: int | None = None) -> None:
        """Records what is about to be played. With a precision that is a round, which extends the others."""
        for group in groups:
            requests = self.manifest.groups.setdefault(group, Requests())
            if rounds_from is None:
                requests.ask(*deals)
            else:
                # Rows that count already were not decided by stopping, however often a precision reads them.
                if ranges.without(deals, requests.gap_free(self.contents.stored(group))):
                    self.manifest.stopped.add(group)
                requests.ask(range(rounds_from, deals[-1].stop))
            requests.skipped = [at for at in requests.skipped if not ranges.within(deals, range(at, at + 1))]
        if command not in self.manifest.commands:
            self.manifest.commands.append(command)
        self._save_manifest()

    def note_inputs(self, plugin: PluginKey, inputs: Inputs) -> None:
        """Records the files that a plug-in has read, before any rows that rest on them are added."""
        record = self.manifest.plugins[plugin]
        known = record.inputs or {}
        require_unchanged(known, inputs, plugin[0])
        if inputs.keys() - known.keys():
            record.inputs = known | inputs
            self._save_manifest()

    def restore(self, earlier: Manifest) -> None:
        """Takes back what was asked, for a command that failed and stored nothing."""
        if earlier.groups != self.manifest.groups or earlier.commands != self.manifest.commands:
            self.manifest = earlier
            self._save_manifest()

    def forget_empty(self, groups: list[Group]) -> None:
        """A plug-in that failed at once would otherwise leave the run unfinished for good."""
        for group in groups:
            if not self.contents.stored(group) and group not in self._journaled:
                self.manifest.groups.pop(group, None)
        self._save_manifest()

    def recover(self) -> None:
        """Tidies up after any crash or damage."""
        with self.writing():
            (self.folder / files.DRAFT).unlink(missing_ok=True)
            self._set_damage_aside()
            self._drop_repeats()
            for group in self.manifest.groups:
                self._publish(group)
            set_journals_aside(self.folder)  # of groups that the manifest does not have
        if self.contents.strays:
            self._say(stray_warning(self.folder, self.contents.strays))

    def add(self, group: Group, *chunks: Chunk) -> None:
        """Once this returns, the rows survive the death of this process."""
        with self.writing():
            journal.append(journal.journal_path(self.folder, group), *chunks)
        self._journaled[group] += sum(len(chunk.outcomes) for chunk in chunks)
        self._first_row_time = self._first_row_time or time.monotonic()

    def skip(self, group: Group, deal: int) -> None:
        self.manifest.groups[group].skipped.append(deal)
        self._save_manifest()

    def publish_if_due(self) -> None:
        if self._first_row_time is None or not self._journaled:
            return
        fullest, rows = self._journaled.most_common(1)[0]
        if time.monotonic() - self._first_row_time >= self._publishing_age:
            self._publishing_age *= PUBLISHING_SLOWDOWN
            self.publish()
        elif rows >= PART_ROWS or self._journaled.total() >= JOURNAL_ROWS:
            with self.writing():
                self._publish(fullest)

    def publish(self) -> None:
        """Makes every finished deal visible to other tools."""
        with self.writing():
            for group in list(self._journaled):
                self._publish(group)

    def _save_manifest(self) -> None:
        with self.writing():
            self.manifest.write(self.folder)

    def _publish(self, group: Group) -> None:
        path = journal.journal_path(self.folder, group)
        if chunks := journal.unpublished(journal.read(path), self.contents.stored(group)):
            self._write_part(group, chunks)
        self._check_lock()  # or the journal could be the next writer's
        path.unlink(missing_ok=True)
        del self._journaled[group]

    def _write_part(self, group: Group, chunks: list[Chunk]) -> None:
        self._check_lock()  # a publishing of many groups can take a while
        stopped = group in self.manifest.stopped
        self.contents.add(parts.write_part(self.folder, self.contents.source, group, chunks, stopped))

    def _set_damage_aside(self) -> None:
        for path in self.contents.damaged:
            set_aside(path, self.folder)
            self._say(
                f"Set the damaged part {path.name} aside in {self.folder / files.DAMAGED}. "
                "Any of its deals that are asked for will be replayed."
            )
        for path, difference in self.contents.foreign.items():
            (aside := self.folder / files.FOREIGN).mkdir(exist_ok=True)
            path.replace(aside / path.name)
            self._say(f"Moved {path.name} to {aside}. It is a sound part of another run, with {difference}.")

    def _drop_repeats(self) -> None:
        """Rewrites overlapping parts so that other tools, too, see each row once."""
        repeats = self.contents.repeats()
        for group in repeats:
            deque(self.contents.chunks(group, self.contents.stored(group)), maxlen=0)  # checks agreement
            if group in self.manifest.groups:
                self.manifest.groups[group].adopt(self.contents.stored(group))
                self._save_manifest()
            # Smallest first, so that a part written here before a crash is kept, and not written again.
            for part in sorted(self.contents.take(group), key=lambda part: ranges.size(part.deals)):
                own = ranges.without(part.deals, self.contents.stored(group))
                if own == part.deals:
                    self.contents.add(part)
                    continue
                if chunks := list(read_once(part.spans(own))):
                    self._write_part(group, chunks)
                part.path.unlink()
        if repeats:
            self._say(f"{overlap_note(self.folder, repeats)} The copies agree, so one of each is kept.")

    @contextmanager
    def writing(self) -> Iterator[None]:
        """For any change to the folder."""
        self._check_lock()
        try:
            yield
        except OSError as error:
            raise _write_error(self.folder, error) from error


@contextmanager
def open_store(folder: Path, seed: int | None, rules: Rules, say: Say) -> Iterator[Store]:
    """Locks a run, new or old, and publishes its journals on the way out, whatever has happened."""
    with ExitStack() as stack:
        try:
            expect_run_or_nothing(folder)
            folder.mkdir(parents=True, exist_ok=True)
            check_lock = stack.enter_context(locked(folder, say))
            store = Store(folder, seed, rules, say, check_lock)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise _write_error(folder, error) from error
            raise InputError(f"cannot write to {folder}: {error.strerror}. Choose another --out") from error
        try:
            yield store
        finally:
            store.publish()
            with suppress(OSError):
                (folder / files.JOURNALS).rmdir()
            if store.manifest.groups:
                mark_as_latest(folder)


def _write_error(folder: Path, error: OSError) -> CrescentError:
    full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return CrescentError(
        f"cannot write to {folder}: {error.strerror}. What was stored is unharmed. "
        f"{'Free some disk space' if full else 'Put that right'}, then run the same command again"
    )
