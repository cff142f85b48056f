"""Picks deals out of a run by how its groups did on them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from crescent_cli.game.ends import ENDS, UNKNOWN, WON
from crescent_cli.game.outcomes import NULL
from crescent_cli.reports.analysis.windows import Window, windows
from crescent_cli.runs.groups import Group
from crescent_cli.runs.storage.reading import Run

_LOSSES = [code for code in range(len(ENDS)) if code not in (WON, UNKNOWN)]


@dataclass(frozen=True)
class Filter:
    """What a deal must satisfy, all of it."""

    won_by: Sequence[Group] = ()
    lost_by: Sequence[Group] = ()
    """A deal that a group did not play, or that the solver left unknown, is not lost."""
    among: Sequence[Group] = ()
    """One of these must have played the deal, and have ended in one of `ends`."""
    ends: Sequence[str] = ENDS

    @property
    def groups(self) -> list[Group]:
        return list(dict.fromkeys([*self.won_by, *self.lost_by, *self.among]))

    def passes(self, window: Window) -> np.ndarray:
        """Whether each deal of a window is wanted."""
        ends = dict(zip(window.groups, window.columns["end"], strict=True))
        unplayed = np.full(window.columns["end"].shape[1], NULL)

        def ended(group: Group, codes: Sequence[int]) -> np.ndarray:
            return np.isin(ends.get(group, unplayed), codes)

        codes = [ENDS.index(end) for end in self.ends]
        conditions = [
            np.any([ended(group, codes) for group in self.among], axis=0),
            *(ended(group, [WON]) for group in self.won_by),
            *(ended(group, _LOSSES) for group in self.lost_by),
        ]
        return np.all(conditions, axis=0)


class Found(NamedTuple):
    seed: int
    deal: int
    ends: dict[str, str]
    """How the deal ended for each group that played it, by id."""

    @property
    def game(self) -> str:
        return f"{self.seed}:{self.deal}"


def find_deals(run: Run, wanted: Filter, groups: Sequence[Group] = ()) -> Iterator[Found]:
    """The wanted deals in ascending order. Their `ends` cover `groups`, in that order."""
    for window in windows([run], list(dict.fromkeys([*groups, *wanted.groups]))):
        cells = np.flatnonzero(wanted.passes(window))
        ids = [group.id for group in window.groups if group in groups]
        ends = window.columns["end"][: len(ids), cells].T.tolist()
        for cell, codes in zip(cells.tolist(), ends, strict=True):
            played = {name: ENDS[code] for name, code in zip(ids, codes, strict=True) if code != NULL}
            yield Found(window.seed, window.first + cell, played)
