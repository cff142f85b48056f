"""Rounds of self-play and learning under one setting of the rules."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import click
import numpy as np

from crescent_cli.engine.dealer import new_dealer
from crescent_cli.engine.network.evaluation import WEIGHTS, new_scorer
from crescent_cli.engine.records import Array, Record, new_record
from crescent_cli.engine.search.planner import Planner, new_planner
from crescent_cli.engine.steps import StepLimits
from crescent_cli.game.rules import MAX_RESHUFFLES, Rules
from scripts.training.checkpoints import Checkpoint
from scripts.training.learning import Model
from scripts.training.selfplay import EXAMPLE, MAX_EXAMPLES, SELF_PLAY, play_face_up

VARIANTS = (Rules(transfer=False), Rules(takeback=False), Rules(transfer=False, takeback=False))
GAMES_PER_ROUND = 400
LIMITS = StepLimits(arrangements=128, ways=1)
CONSOLATION_ROUNDS = 100
LAST_RATE = 4e-5
REPORT_EVERY = 25


@dataclass
class Lesson:
    rules: Rules
    rounds: range
    """A round's number picks its deals."""
    first_rate: float
    seed: int
    checkpoints: Path | None

    play_games: ClassVar[Any] = staticmethod(play_face_up)
    decay = 0.7
    explore_one_in = 50
    consolation = 0.5  # the first games are all lost, so a loss earns a fading share of the cards cleared
    # Games with fewer reshuffles are harder, which keeps the later networks learning from close games.
    starting_reshuffles: ClassVar = {3: 0.35, 2: 0.3, 1: 0.2, 0: 0.15}

    @property
    def name(self) -> str:
        return f"transfer{self.rules.transfer:d}-takeback{self.rules.takeback:d}"

    def teach(self, model: Model) -> Model:
        """The model after these rounds. A checkpoint's model takes the place of the one given."""
        checkpoint = Checkpoint(self.checkpoints, self.seed, self.name)
        first, model = checkpoint.load() or (self.rounds.start, model)
        planner = self.new_planner()
        tally = np.zeros((MAX_RESHUFFLES + 1, 2), np.int64)
        for number in range(first, self.rounds.stop):
            self._play_round(number, model, planner, tally)
            if (number + 1) % REPORT_EVERY == 0 or number + 1 == self.rounds.stop:
                self._report(number + 1, tally)
                tally[:] = 0
                checkpoint.save((number + 1, model))
        return model

    def new_planner(self) -> Planner:
        return new_planner(LIMITS)._replace(scorer=new_scorer(new_record(WEIGHTS)))

    def play(self, number: int, planner: Planner, rng: np.random.Generator, tally: Array) -> Array:
        """The examples from a round's games."""
        dealer = new_dealer(self.seed, self.rules)
        game = new_record(SELF_PLAY)
        shares = self.starting_reshuffles
        game["decay"] = self.decay
        game["explore_one_in"] = self.explore_one_in
        game["consolation"] = self.consolation * max(0.0, 1 - number / CONSOLATION_ROUNDS)
        starts = rng.choice(list(shares), GAMES_PER_ROUND, p=list(shares.values()))
        examples = np.zeros(GAMES_PER_ROUND * MAX_EXAMPLES, EXAMPLE)
        return examples[
            : self.play_games(planner, dealer, number * GAMES_PER_ROUND, starts, game, examples, tally)
        ]

    def _play_round(self, number: int, model: Model, planner: Planner, tally: Array) -> None:
        rng = np.random.default_rng([self.seed, number])
        model.quantise(networks_for(self.rules, planner.scorer.weights))
        examples = self.play(number, planner, rng, tally)
        progress = (number - self.rounds.start) / len(self.rounds)
        rate = self.first_rate * (LAST_RATE / self.first_rate) ** progress
        model.learn(examples.take(rng.permutation(len(examples))), rate)

    def _report(self, rounds: int, tally: Array) -> None:
        rates = ", ".join(f"{n}: {wins / games:.1%}" for n, (games, wins) in enumerate(tally) if games)
        click.echo(f"{self.name}, round {rounds}, {time.process_time():.0f} s, won by reshuffles {rates}")


def networks_for(rules: Rules, weights: Record) -> Array:
    return weights["networks"][int(rules.transfer), int(rules.takeback)]


def save_weights(weights: Record, taught: Iterable[tuple[Lesson, Model]], out: Path) -> None:
    """Rounds each lesson's model into blank weights, and writes them."""
    for lesson, model in taught:
        model.quantise(networks_for(lesson.rules, weights))
    write_weights(weights, out)


def write_weights(weights: Record, out: Path) -> None:
    networks = weights["networks"]
    draft = out.with_suffix(".draft.npz")
    layers: dict[str, Any] = {name: networks[name] for name in networks.dtype.names}
    np.savez(draft, **layers)  # not compressed, or every command would wait to unpack it
    draft.replace(out)
