"""The games that a diagnosis has finished, kept so that the same command goes on after Ctrl-C or a kill.

A diagnosis changes nothing in its run, so its journals are in the cache. Each is named after all that
its findings depend on, and is deleted once the answer is given. A line holds one game, as JSON.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from crescent_cli.diagnosis.games import Findings, GameExaminer, Reshuffle
from crescent_cli.diagnosis.takeovers import CHARGED
from crescent_cli.engine.code_cache import cache_root, source_digest
from crescent_cli.runs.groups import Group
from crescent_cli.runs.storage.reading import Run


class Finished(NamedTuple):
    deal: int
    won: bool
    findings: Findings


class Journal:
    """One group's, against one baseline. If the cache cannot be written, it keeps nothing."""

    def __init__(self, run: Run, examiner: GameExaminer) -> None:
        games = run.path.resolve(), run.seed if run.book is None else run.book.editions
        players = examiner.group.id, Group.of(examiner.baseline).id
        key = source_digest(), games, players, examiner.nodes, examiner.last_reviewed
        self._path = cache_root() / "diagnoses" / hashlib.sha256(repr(key).encode()).hexdigest()[:32]

    def append(self, games: Iterable[Finished]) -> None:
        with suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("ab") as stream:
                # A line begins with its break, so that one which a kill has torn spoils no other.
                stream.write("".join(f"\n{_line(game)}" for game in games).encode())

    def read(self) -> Iterator[Finished]:
        """A game comes twice if two commands were at work on it."""
        with suppress(OSError), self._path.open("rb") as lines:
            for line in lines:
                with suppress(ValueError, TypeError):
                    yield _parsed(line)

    def delete(self) -> None:
        with suppress(OSError):
            self._path.unlink()


def _line(game: Finished) -> str:
    decisions, reshuffles, allowed, loss, _ = game.findings
    return json.dumps([game.deal, game.won, decisions.tobytes().hex(), reshuffles, allowed, loss])


def _parsed(line: bytes) -> Finished:
    deal, won, charged, reshuffles, allowed, loss = json.loads(line)
    decisions = np.frombuffer(bytes.fromhex(charged), CHARGED)
    findings = Findings(decisions, [Reshuffle(*each) for each in reshuffles], allowed, loss, seconds=None)
    return Finished(deal, won, findings)
