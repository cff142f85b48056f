"""Runs whose outcomes a test dictates, written through the real store."""

from pathlib import Path

import numpy as np

from crescent_cli import Rules
from crescent_cli.game.outcomes import DEAD, NULL, OUTCOME, STALLED, UNKNOWN, UNWINNABLE, WON
from crescent_cli.runs.groups import Group
from crescent_cli.runs.storage.journal import Chunk
from crescent_cli.runs.storage.store import open_store

HOSTILE = '=<img src=x onerror="window.hit=1">|*a*[b](c)$\\x$&amp;`_.py:Mine'


def group(policy, strategy="when-stuck", version="1", **rules):
    return Group(Rules(**rules), policy, strategy, version, "1")


def played(cards):
    """A policy's outcomes, from the cards that each game left."""
    cards = np.asarray(cards)
    outcomes = np.zeros(len(cards), OUTCOME)
    outcomes["end"] = np.where(cards == 0, WON, np.where(cards % 2, DEAD, STALLED))
    outcomes["cards_left"] = cards
    outcomes["moves"] = 300 - 2 * cards
    outcomes["reshuffles_used"] = np.minimum(cards, 3)
    outcomes["nodes"] = NULL
    return outcomes


def solved(verdicts):
    """The solver's outcomes, from letters: w for won, l for proved lost and ? for unknown."""
    outcomes = played([0] * len(verdicts))
    outcomes["end"] = [{"w": WON, "l": UNWINNABLE, "?": UNKNOWN}[letter] for letter in verdicts]
    outcomes["nodes"] = 1000
    for name in ("cards_left", "moves", "reshuffles_used"):
        outcomes[name][outcomes["end"] != WON] = NULL
    return outcomes


def with_skill(rate, deals, seed=0):
    """Outcomes that win about `rate` of the deals. Every such player finds the same deals hard."""
    rng = np.random.default_rng([1000, seed])
    luck = np.where(rng.random(deals) < 0.6, np.random.default_rng(1001).random(deals), rng.random(deals))
    return played(np.where(luck < rate, 0, 1 + rng.binomial(95, 0.05 + 0.7 * np.abs(luck - rate))))


def wins(count, deals=100):
    """Wins the first deals and loses the rest."""
    return played([0] * count + [10] * (deals - count))


def write_run(
    folder, rows, *, seed=1000, start=0, asked=None, command="crescent simulate --deals 10", stopped=False
):
    """Adds `rows`, outcomes by group, from deal `start` on. `asked` can leave the run unfinished."""
    with open_store(Path(folder), seed, next(iter(rows)).rules, print) as store:
        for owner, outcomes in rows.items():
            store.ask(
                [owner], [asked or range(start, start + len(outcomes))], command, start if stopped else None
            )
            if len(outcomes):
                store.add(owner, Chunk(start, outcomes))
    return Path(folder)
