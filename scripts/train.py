"""Trains the score by self-play and writes `crescent_cli/engine/weights.npz`.

Each round plays a few hundred games with the present weights, then moves the network towards those
games' TD(lambda) returns. Every deal comes from `--seed`, which must be 1000 or more: lower seeds are
kept for reporting. New weights change how policies play, so raise their versions and the engine's.

    python scripts/train.py --checkpoint training.pickle
"""

import pickle
import time
from pathlib import Path
from typing import Any

import click
import numpy as np
from training.learning import Model
from training.selfplay import EXAMPLE, play_games

from crescent_cli.engine.convert import new_record
from crescent_cli.engine.deals import new_dealer
from crescent_cli.engine.evaluation import WEIGHTS_FILE, blank_scorer
from crescent_cli.engine.planner import SCRATCH, Planner
from crescent_cli.engine.steps import Sight, new_finder
from crescent_cli.game.rules import Rules

GAMES_PER_ROUND = 400
MAX_EXAMPLES = GAMES_PER_ROUND * 250
SIGHT = Sight(arrangements=128, ways=1)
# Games with fewer reshuffles are harder, which keeps the later networks learning from close games.
STARTING_RESHUFFLES = {3: 0.35, 2: 0.3, 1: 0.2, 0: 0.15}
# The first games are all lost, so a loss earns a fading share of the cards cleared.
CONSOLATION, CONSOLATION_ROUNDS = 0.5, 100
FIRST_RATE, LAST_RATE = 1.2e-3, 4e-5
REPORT_EVERY = 25


@click.command(help=__doc__)
@click.option("--rounds", default=2400, show_default=True)
@click.option("--seed", type=click.IntRange(min=1000), default=1000, show_default=True)
@click.option("--out", type=click.Path(path_type=Path), default=WEIGHTS_FILE)
@click.option("--checkpoint", type=click.Path(path_type=Path), help="Save to and resume from this file.")
def main(rounds: int, seed: int, out: Path, checkpoint: Path | None) -> None:
    first, model = 0, Model(np.random.default_rng(seed))
    if checkpoint and checkpoint.exists():
        first, model = pickle.loads(checkpoint.read_bytes())
    planner = Planner(new_finder(SIGHT), blank_scorer(), new_record(SCRATCH))
    dealer = new_dealer(seed, Rules())
    examples = np.zeros(MAX_EXAMPLES, EXAMPLE)
    tally = np.zeros((len(STARTING_RESHUFFLES), 2), np.int64)
    for number in range(first, rounds):
        rng = np.random.default_rng([seed, number])
        model.quantise(planner.scorer["networks"])
        starts = rng.choice(list(STARTING_RESHUFFLES), GAMES_PER_ROUND, p=list(STARTING_RESHUFFLES.values()))
        consolation = CONSOLATION * max(0.0, 1 - number / CONSOLATION_ROUNDS)
        count = play_games(planner, dealer, number * GAMES_PER_ROUND, starts, consolation, examples, tally)
        rate = FIRST_RATE * (LAST_RATE / FIRST_RATE) ** (number / rounds)
        model.learn(examples.take(rng.permutation(count)), rate)
        if (number + 1) % REPORT_EVERY == 0 or number + 1 == rounds:
            rates = ", ".join(f"{n}: {wins / max(games, 1):.1%}" for n, (games, wins) in enumerate(tally))
            click.echo(f"round {number + 1}, {time.process_time():.0f} s, won by reshuffles {rates}")
            tally[:] = 0
            _save(planner.scorer["networks"], out)
            if checkpoint:
                checkpoint.write_bytes(pickle.dumps((number + 1, model)))


def _save(networks: np.ndarray, out: Path) -> None:
    draft = out.with_suffix(".draft.npz")
    layers: dict[str, Any] = {name: networks[name] for name in networks.dtype.names or ()}
    np.savez_compressed(draft, **layers)
    draft.replace(out)


if __name__ == "__main__":
    main()
