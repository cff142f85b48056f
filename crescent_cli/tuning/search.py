"""The search. It knows no processes, and the same results always lead it the same way.

A few candidates are all raced by successive halving. More are searched by CMA-ES (Hansen and Ostermeier,
2001), which moves a distribution towards each generation's better half. It needs only their order, and its
mean averages out the luck of any one. In every race the candidates play the same deals, which no earlier race
has played, and the weakest stop early.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from crescent_cli.game.outcomes import WON
from crescent_cli.tuning.space import Candidate, Space

FIRST_DEAL = 10**12
"""The search plays a seed's deals from here. The test, and nearly every other run, starts from 0."""
MOST_RACED = 64
POPULATION = 16
MOST_GENERATIONS = 24
FEWEST_GAMES_A_GENERATION = 25 * POPULATION
FIRST_SPREAD = 0.3
"""As a share of each range."""
PLAYING_ON = 2 / 3
"""Of a generation, after half of its games."""
FINAL_SHARE = 0.2
"""Of the budget, for a last race between the search's best guesses."""
_LAST_GENERATIONS = 3

Play = Callable[[Sequence[Candidate], range], Mapping[Candidate, np.ndarray]]
"""Gives each candidate's outcomes on some deals."""


@dataclass
class Score:
    games: int = 0
    wins: int = 0
    cards_left: int = 0

    def add(self, outcomes: np.ndarray) -> None:
        self.games += len(outcomes)
        self.wins += int(np.count_nonzero(outcomes["end"] == WON))
        self.cards_left += int(outcomes["cards_left"].clip(0).sum(dtype=np.int64))

    @property
    def merit(self) -> tuple[int, int]:
        """On the same deals. Cards left tell apart players that seldom win."""
        return self.wins, -self.cards_left


class Search:
    def __init__(self, space: Space, budget: int, seed: int, play: Play) -> None:
        self._space = space
        self._left = budget
        self._seed = seed
        self._play = play
        self._next_deal = FIRST_DEAL
        self.scores: dict[Candidate, Score] = defaultdict(Score)
        """Each candidate's, over all its races."""

    def winner(self) -> Candidate:
        finalists = self._space.every(MOST_RACED)
        if finalists is None or len(finalists) * len(_halvings(len(finalists))) > self._left:
            finalists = self._evolve(round(self._left * (1 - FINAL_SHARE)))
        if self._space.has(self._space.defaults):
            finalists = [self._space.defaults, *finalists]  # first, so that they win a tie
        finalists = list(dict.fromkeys(finalists))
        return self._race(finalists, _halvings(len(finalists)), self._left)[0]

    def _evolve(self, budget: int) -> list[Candidate]:
        """Gives the best guesses."""
        from cmaes import CMA  # slow to import

        size = len(self._space.dimensions)
        optimiser = CMA(
            mean=np.full(size, 0.5),
            sigma=FIRST_SPREAD,
            bounds=np.tile([0.0, 1.0], (size, 1)),
            seed=int(np.random.SeedSequence(self._seed).generate_state(1)[0]),
            population_size=POPULATION,
        )
        generations = min(max(budget // FEWEST_GAMES_A_GENERATION, 1), MOST_GENERATIONS)
        means = []
        leaders = []
        for _ in range(generations):
            points = [optimiser.ask() for _ in range(POPULATION)]
            candidates = [self._space.at(point.tolist()) for point in points]
            field = list(dict.fromkeys(candidates))
            sizes = [len(field), math.ceil(len(field) * PLAYING_ON)] if len(field) > 1 else []
            order = self._race(field, sizes, budget // generations)
            optimiser.tell(list(zip(points, map(order.index, candidates), strict=True)))
            means.append(optimiser.mean.clip(0, 1))
            leaders.append(order[0])
        centres = means[-1], np.mean(means[-_LAST_GENERATIONS:], axis=0)
        return [*(self._space.at(centre.tolist()) for centre in centres), *leaders[-_LAST_GENERATIONS:]]

    def _race(self, field: list[Candidate], sizes: list[int], budget: int) -> list[Candidate]:
        """The field from best to worst. `sizes` says how many play in each round; rounds share the budget."""
        order = field.copy()
        scores = {candidate: Score() for candidate in field}
        for size in sizes:
            deals = range(self._next_deal, self._next_deal + budget // len(sizes) // size)
            self._next_deal = deals.stop
            self._left -= size * len(deals)
            for candidate, outcomes in self._play(order[:size], deals).items():
                scores[candidate].add(outcomes)
                self.scores[candidate].add(outcomes)
            order[:size] = sorted(order[:size], key=lambda candidate: scores[candidate].merit, reverse=True)
        return order


def _halvings(candidates: int) -> list[int]:
    return [math.ceil(candidates / 2**halved) for halved in range(math.ceil(math.log2(candidates)))]
