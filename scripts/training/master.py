"""Trains `master`, and writes `weights.npz` and `tuning.json` in `crescent_cli/engine/master`.

It starts from `expert`'s network. Under the default rules, it learns from `master`'s own games and then tunes
the constants, twice over. Then it tunes the look ahead, and when to give up. Last, a copy of the model learns
under each other setting of transfer and take-back. Tuning for those gains nothing.

New weights or constants change how `master` and the solver play, so both need a new version.

    python -m scripts.training.master --checkpoints checkpoints-master
"""

from collections.abc import Iterable
from copy import copy, deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import click
import numpy as np

from crescent_cli.engine.master.choosing import new_chooser
from crescent_cli.engine.master.tuning import TUNING_FILE, WEIGHTS_FILE, new_tuning
from crescent_cli.engine.network.evaluation import WEIGHTS, trained_weights
from crescent_cli.engine.records import Array, new_record
from crescent_cli.game.rules import Rules
from scripts.training.learning import Model
from scripts.training.lessons import VARIANTS, Lesson, networks_for, write_weights
from scripts.training.options import checkpoints_option, seed_option
from scripts.training.selfplay import play_as_master
from scripts.training.tuner import Constants, Games, Tuner, in_points, save_constants

# Each constant's first value, and its nudge.
AT_SIGHT = {
    "to_pile": (-1.4, 0.15),
    "empties_pile": (-3, 0.4),
    "uncovers_for_pile": (0.5, 0.12),
    "uncovers_for_foundation": (0.5, 0.12),
    "uncovers_own_suit": (0.5, 0.12),
    "per_card_under": (0.2, 0.03),
    "per_card_founded": (0.08, 0.015),
    "recall": (0.5, 0.12),
    "target_base": (0.6, 0.15),
    "target_share": (0.85, 0.04),
    "target_ceiling": (4.5, 0.4),
    "impatience": (0.15, 0.04),
    "hopeless": (-4.5, 0.5),
    "promise_share": (0.1, 0.05),
    "hope": (1.1, 0.25),
    "reshuffle_cost": (0.5, 0.2),
    "reshuffle_slack": (2, 0.4),
}
LOOKING_AHEAD = {"low": (4.5, 0.5), "fine": (4, 0.5), "noise": (1, 0.25)}
CONSTANTS = AT_SIGHT | LOOKING_AHEAD
HORIZON = 30
GAMES = Games(Rules(), deals=400, work_per_win=22_000)
FEW_WITH_NO_RESHUFFLE = Games(Rules(0), deals=40, work_per_win=50_000)
"""These are mostly lost, so they show how to play at a low score."""
GAMES_LOOKING_AHEAD = Games(Rules(), deals=400, work_per_win=700_000)
GAMES_GIVING_UP = Games(Rules(0), deals=400, work_per_win=100_000)
NEVER_HOPELESS = -100
"""While it learns. A position that is given up is lost, so ever more would seem hopeless."""

SHARES = (1 / 4, 1)
"""Of the rounds, for each turn of learning and tuning."""
VARIANT_SHARE = 1 / 5
FIRST_RATE = 8e-4


@dataclass
class MasterLesson(Lesson):
    constants: Constants

    play_games = staticmethod(play_as_master)
    decay = 0.8
    explore_one_in = 100
    consolation = 0
    starting_reshuffles: ClassVar = {3: 0.35, 2: 0.25, 1: 0.15, 0: 0.25}

    @property
    def name(self) -> str:
        return f"{super().name}-from{self.rounds.start}"

    def new_planner(self) -> Any:
        chooser = new_chooser(new_record(WEIGHTS))
        chooser.scratch["tuning"] = new_tuning(in_points({**self.constants, "hopeless": NEVER_HOPELESS}))
        return chooser

    def play(self, number: int, planner: Any, rng: np.random.Generator, tally: Array) -> Array:
        """A game's positions are much alike, and playing is quicker than learning, so most are left out."""
        examples = super().play(number, planner, rng, tally)
        return examples.compress(rng.random(len(examples)) < 1 / 3)


class Training:
    """The stages, and the weights and constants that they have come to."""

    def __init__(self, rounds: int, tuning_rounds: int, seed: int, checkpoints: Path | None) -> None:
        self._rounds = rounds
        self._tuning_rounds = tuning_rounds
        self._seed = seed
        self._checkpoints = checkpoints
        self.rounds_done = 0
        self.weights = new_record(WEIGHTS)
        self.constants: Constants = {name: first for name, (first, _) in CONSTANTS.items()}
        self._model = Model(np.random.default_rng(seed))
        self._model.start_from(networks_for(Rules(), trained_weights()))

    def learn(self, rules: Rules, share: float) -> None:
        rounds = range(self.rounds_done, self.rounds_done + round(self._rounds * share))
        lesson = MasterLesson(rules, rounds, FIRST_RATE, self._seed, self._checkpoints, self.constants)
        self._model = lesson.teach(self._model)
        self._model.quantise(networks_for(rules, self.weights))
        self.rounds_done = rounds.stop

    def tune(
        self, stage: str, names: Iterable[str], games: list[Games], share: float, horizon: int = 0
    ) -> None:
        nudges = {name: CONSTANTS[name][1] for name in names}
        rounds = max(round(self._tuning_rounds * share), 1)
        tuner = Tuner(stage, nudges, horizon, games, rounds, self._seed, self._checkpoints)
        self.constants = tuner.tune(self.constants, self.weights)

    def branch(self) -> "Training":
        """A copy that adds its networks to the same weights."""
        branch = copy(self)
        branch._model = deepcopy(self._model)
        return branch


@click.command(help=__doc__)
@click.option("--rounds", type=click.IntRange(min=4), default=8_000, show_default=True, help="Of learning.")
@click.option("--tuning-rounds", type=click.IntRange(min=1), default=200, show_default=True)
@seed_option()
@click.option("--out", type=click.Path(path_type=Path), default=WEIGHTS_FILE.parent, help="A folder.")
@checkpoints_option
def main(rounds: int, tuning_rounds: int, seed: int, out: Path, checkpoints: Path | None) -> None:
    usual = Training(rounds, tuning_rounds, seed, checkpoints)
    for share in SHARES:
        usual.learn(Rules(), share)
        usual.tune(f"tuning-{usual.rounds_done}", AT_SIGHT, [GAMES, FEW_WITH_NO_RESHUFFLE], share)
    usual.tune("looking-ahead", LOOKING_AHEAD, [GAMES_LOOKING_AHEAD], share=1 / 4, horizon=HORIZON)
    usual.tune("giving-up", ["hopeless"], [GAMES_GIVING_UP], share=1 / 8)

    for rules in VARIANTS:
        usual.branch().learn(rules, VARIANT_SHARE)
    out.mkdir(parents=True, exist_ok=True)
    write_weights(usual.weights, out / WEIGHTS_FILE.name)
    save_constants(usual.constants, out / TUNING_FILE.name)


if __name__ == "__main__":
    main()
