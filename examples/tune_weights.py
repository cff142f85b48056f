"""Tunes the policy `weighted` with SciPy's differential evolution, and confirms the result on fresh deals.

python examples/tune_weights.py --deals 300 --generations 8
"""

import argparse
import tempfile

import numpy as np
from scipy.optimize import differential_evolution

import crescent_cli

TRAINING_SEED, FRESH_SEED = 1000, 1001
RANGES = {
    "keep_piles": (0, 40),
    "free_ends": (-5, 5),
    "avoid_burying": (0, 2),
    "anchor": (0, 100),
    "movable": (0, 5),
    "level": (-0.3, 0.3),
    "meet": (-20, 20),
}


def policy_for(weights: np.ndarray) -> str:
    return "weighted:" + ",".join(
        f"{key}={round(value, 2)}" for key, value in zip(RANGES, weights, strict=True)
    )


def losses(population: np.ndarray, deals: int) -> list[float]:
    """Each candidate's share of lost deals. They all play the same deals, in one run."""
    policies = [policy_for(weights) for weights in population.T]
    with tempfile.TemporaryDirectory() as run:
        rows = crescent_cli.simulate(deals, policy=policies, seed=TRAINING_SEED, out=run)
    rates = rows.groupby("policy", sort=False, observed=True)["won"].mean()
    by_policy = dict(zip(dict.fromkeys(policies), rates, strict=True))
    return [1 - by_policy[policy] for policy in policies]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deals", type=int, default=300, help="for each candidate")
    parser.add_argument("--generations", type=int, default=8)
    options = parser.parse_args()
    best = differential_evolution(
        losses,
        list(RANGES.values()),
        args=(options.deals,),
        maxiter=options.generations,
        popsize=2,
        seed=0,
        polish=False,
        vectorized=True,
        updating="deferred",
    )
    # The best of many tries flatters itself on the deals that chose it.
    with tempfile.TemporaryDirectory() as run:
        policies = ["tips:anchor=on", policy_for(best.x)]
        crescent_cli.simulate(10 * options.deals, policy=policies, seed=FRESH_SEED, out=run)
        print(crescent_cli.report(run).verdict)


if __name__ == "__main__":
    main()
