"""`crescent_cli.tune`: the command's own code."""

import os
from pathlib import Path

from crescent_cli.game.rules import Rules
from crescent_cli.policies.registry import POLICY
from crescent_cli.reports.formats.pages import framed
from crescent_cli.tuning import BUDGET, running, words
from crescent_cli.tuning.space import Tunable


class Tuning:
    """It has the fields of the command's JSON. It prints as the text, and a notebook shows it as the page."""

    policy: str
    reshuffle_strategy: str
    gain: float
    ci_low: float
    ci_high: float
    deals: int
    clear: bool
    verdict: str
    run: str

    def __init__(self, tuned: running.Tuned) -> None:
        self._tuned = tuned
        vars(self).update(words.fields(tuned))
        dimensions = tuned.request.space.dimensions
        keys = [each.key for each in dimensions]
        names = [
            f"{'policy' if role == POLICY else 'strategy'}_{key}" if keys.count(key) > 1 else key
            for role, key, _ in dimensions
        ]
        self.parameters = dict(zip(names, tuned.winner, strict=True))
        """The winner's values of those that were searched. A name that both players have says whose it is."""

    def __repr__(self) -> str:
        return words.written(self._tuned, "text").rstrip()

    def _repr_html_(self) -> str:
        return framed(words.TITLE, words.written(self._tuned, "html", framed=True))


def tune(
    deals: int = BUDGET,
    *,
    policy: Tunable | None = None,
    reshuffle_strategy: Tunable | None = None,
    seed: int = 0,
    reshuffles: int = Rules.reshuffles,
    transfer: bool = Rules.transfer,
    takeback: bool = Rules.takeback,
    face_down: bool = Rules.face_down,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Tuning:
    """Searches a player's parameters and tests the winner, as `crescent tune` does.

    The arguments are the command's options. A class gets its ranges as a pair: `(Patient, "turns=2..64")`.
    Raises `InputError` for a bad argument and `CrescentError` if the search fails. Its games stay stored
    then, and after a `KeyboardInterrupt`.
    """
    request = running.make_request(
        policy,
        reshuffle_strategy,
        deals=deals,
        seed=seed,
        rules=Rules(reshuffles, transfer, takeback, face_down),
        out=None if out is None else Path(os.path.expanduser(out)),
        workers=workers,
        scheduler=scheduler,
    )
    return Tuning(running.tune(request))
