"""Tunes `master`'s constants for the fewest losses at a price in time, by SPSA (Spall, 1992).

Each round nudges all the constants at once, both ways, and plays the same deals with each. Time is counted as
the engine's `work`, so a seed gives the same constants on every machine.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from crescent_cli.engine.dealer import new_dealer
from crescent_cli.engine.driver import Driver
from crescent_cli.engine.master.choosing import new_chooser
from crescent_cli.engine.master.policy import new_master
from crescent_cli.engine.master.tuning import POINTS, new_tuning
from crescent_cli.engine.network.evaluation import Weights
from crescent_cli.engine.records import Array
from crescent_cli.game.outcomes import WON
from crescent_cli.game.rules import Rules
from crescent_cli.policies.builtin import Master
from scripts.training.checkpoints import Checkpoint

PAIRS = 16
FIRST_RATE, LAST_RATE = 0.5, 0.15
AVERAGED_SHARE = 1 / 3
"""The result is the mean over this last share of the rounds."""
REPORT_EVERY = 10

Constants = Mapping[str, float]
"""In log-odds, or as plain shares."""


class Games(NamedTuple):
    """Some of those that each nudge plays."""

    rules: Rules
    deals: int
    work_per_win: int
    """The price of time: the most work that one more win is worth."""


@dataclass
class Tuner:
    name: str
    nudges: Constants
    """The constants to tune, and how far each is nudged."""
    horizon: int
    games: Sequence[Games]
    rounds: int
    seed: int
    checkpoints: Path | None

    def tune(self, start: Constants, weights: Weights) -> Constants:
        checkpoint = Checkpoint(self.checkpoints, self.seed, self.name)
        path = checkpoint.load() or [np.array([start[name] for name in self.nudges])]
        for number in range(len(path), self.rounds + 1):
            path.append(self._moved(number, start, path[-1], weights))
            checkpoint.save(path)
        last_rounds = path[-max(round(self.rounds * AVERAGED_SHARE), 1) :]
        return self._with(start, np.mean(last_rounds, axis=0))

    def _moved(self, number: int, start: Constants, values: Array, weights: Weights) -> Array:
        rng = np.random.default_rng([self.seed, number, *self.name.encode()])
        nudges = rng.choice([-1, 1], (PAIRS, len(values))) * np.array(list(self.nudges.values()))
        trial = _Trial(self, weights)
        costs = np.zeros((PAIRS, 2))
        for nudge, pair in zip(nudges, costs, strict=True):
            first_deal = int(rng.integers(2**40))
            pair[:] = [trial.cost(self._with(start, values + way * nudge), first_deal) for way in (1, -1)]
        if number % REPORT_EVERY == 0:
            click.echo(f"{self.name}, round {number}, won by reshuffles {trial.summary()}")
        rises = costs[:, 0] - costs[:, 1]
        rate = np.interp(number, [0, self.rounds], [FIRST_RATE, LAST_RATE])
        return values - rate * (rises @ nudges) / (np.linalg.norm(rises) or 1)

    def _with(self, start: Constants, values: Array) -> Constants:
        return {**start, **dict(zip(self.nudges, values.tolist(), strict=True))}


class _Trial:
    """Plays one round's games, and keeps their totals."""

    def __init__(self, tuner: Tuner, weights: Weights) -> None:
        chooser = new_chooser(weights)
        self._seed = tuner.seed
        self._scratch = chooser.scratch
        policy = new_master(tuner.horizon, chooser)
        settings = {"move_limit": Master.move_limit}
        dealers = {games: new_dealer(tuner.seed, games.rules) for games in tuner.games}
        self._drivers = {
            games: Driver(policy, dealer, "when-stuck", settings, scores=True)
            for games, dealer in dealers.items()
        }
        self._totals = {games: np.zeros(3) for games in tuner.games}

    def cost(self, constants: Constants, first_deal: int) -> float:
        """The games lost, and the work as so many more."""
        self._scratch["tuning"] = new_tuning(in_points(constants))
        cost = 0.0
        for games, driver in self._drivers.items():
            self._scratch["work"] = 0
            wins = np.count_nonzero(
                driver.play(self._seed, first_deal + np.arange(games.deals))["end"] == WON
            )
            self._totals[games] += np.array([games.deals, wins, self._scratch["work"]])
            cost += games.deals - wins + self._scratch["work"] / games.work_per_win
        return cost

    def summary(self) -> str:
        return ", ".join(
            f"{games.rules.reshuffles}: {wins / played:.1%} for {work / played:.0f} work"
            for games, (played, wins, work) in self._totals.items()
        )


def in_points(constants: Constants) -> dict[str, int]:
    return {name: round(value * POINTS) for name, value in constants.items()}


def save_constants(constants: Constants, out: Path) -> None:
    out.write_text(json.dumps(in_points(constants), indent=2) + "\n", encoding="utf-8")
