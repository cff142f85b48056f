"""Trains the score by self-play and writes `crescent_cli/engine/network/weights.npz`.

Each round plays a few hundred games with the present weights, then moves the network towards those
games' TD(lambda) returns. The default rules come first. Then a copy of their model goes on under each
other setting of transfer and take-back, for a quarter as many rounds.

New weights change how policies play, so they need policies with new names.

    python -m scripts.training.face_up --checkpoints checkpoints
"""

from concurrent.futures import ProcessPoolExecutor
from copy import deepcopy
from multiprocessing import get_context
from pathlib import Path

import click
import numpy as np

from crescent_cli.engine.network.evaluation import WEIGHTS, WEIGHTS_FILE
from crescent_cli.engine.records import new_record
from crescent_cli.game.rules import Rules
from scripts.training.learning import Model
from scripts.training.lessons import VARIANTS, Lesson, save_weights
from scripts.training.options import checkpoints_option, seed_option

VARIANT_SHARE = 1 / 4
FIRST_RATE, VARIANT_FIRST_RATE = 1.2e-3, 8e-4


@click.command(help=__doc__)
@click.option("--rounds", type=click.IntRange(min=4), default=2400, show_default=True)
@seed_option()
@click.option("--out", type=click.Path(path_type=Path), default=WEIGHTS_FILE)
@checkpoints_option
@click.option("--parallel", is_flag=True, help="Train the variants at once, in a process each.")
def main(rounds: int, seed: int, out: Path, checkpoints: Path | None, parallel: bool) -> None:
    usual = Lesson(Rules(), range(rounds), FIRST_RATE, seed, checkpoints)
    model = usual.teach(Model(np.random.default_rng(seed)))

    later_rounds = range(rounds, rounds + round(rounds * VARIANT_SHARE))
    others = [Lesson(rules, later_rounds, VARIANT_FIRST_RATE, seed, checkpoints) for rules in VARIANTS]
    with ProcessPoolExecutor(len(others), get_context("spawn")) as pool:
        models = list(
            (pool.map if parallel else map)(Lesson.teach, others, [deepcopy(model) for _ in others])
        )

    save_weights(new_record(WEIGHTS), zip([usual, *others], [model, *models], strict=True), out)


if __name__ == "__main__":
    main()
