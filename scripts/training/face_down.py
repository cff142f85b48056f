"""Trains the face-down score by self-play and writes `crescent_cli/engine/face_down/weights.npz`.

It starts from the face-up network, and goes on as `face_up.py` does: the default rules first, and then a
copy of their model under each other setting of transfer and take-back, for a fraction of the rounds.

New weights change how `sampler` plays, so they need a policy with a new name.

    python -m scripts.training.face_down --checkpoints checkpoints-face-down
"""

from copy import deepcopy
from pathlib import Path

import click
import numpy as np

from crescent_cli.engine.face_down.evaluation import VIEW_WEIGHTS, VIEW_WEIGHTS_FILE
from crescent_cli.engine.network.evaluation import trained_weights
from crescent_cli.engine.records import new_record
from crescent_cli.game.rules import Rules
from scripts.training.face_down_model import ViewLesson, ViewModel
from scripts.training.lessons import VARIANTS, networks_for, save_weights
from scripts.training.options import checkpoints_option, seed_option

VARIANT_SHARE = 1 / 20
FIRST_RATE, VARIANT_FIRST_RATE = 6e-4, 3e-4


@click.command(help=__doc__)
@click.option("--rounds", type=click.IntRange(min=1), default=600, show_default=True)
@seed_option(default=1001)
@click.option("--out", type=click.Path(path_type=Path), default=VIEW_WEIGHTS_FILE)
@checkpoints_option
def main(rounds: int, seed: int, out: Path, checkpoints: Path | None) -> None:
    usual = ViewLesson(Rules(), range(rounds), FIRST_RATE, seed, checkpoints)
    start = ViewModel(np.random.default_rng(seed))
    start.start_from(networks_for(usual.rules, trained_weights()))
    model = usual.teach(start)

    later_rounds = range(rounds, rounds + round(rounds * VARIANT_SHARE))
    others = [ViewLesson(rules, later_rounds, VARIANT_FIRST_RATE, seed, checkpoints) for rules in VARIANTS]
    taught = [(usual, model), *((lesson, lesson.teach(deepcopy(model))) for lesson in others)]
    save_weights(new_record(VIEW_WEIGHTS), taught, out)


if __name__ == "__main__":
    main()
