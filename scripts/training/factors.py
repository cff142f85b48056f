"""How the table's rows share what they learn.

Each row is trained as a sum of *factors*, one for each of several subsets of the measures that pick it,
so a rare row starts from what similar rows know. The game also looks the same with the ranks turned
upside down, so only half the units are trained: the others are the same units on the mirrored row.
"""

import numpy as np

from crescent_cli.engine.cards import RANK_COUNT
from crescent_cli.engine.network.evaluation import PHASES
from crescent_cli.engine.network.features import BLOCKERS, DEPTHS, FLAG, HEIGHTS, WAITS
from crescent_cli.engine.records import Array

Blocks = list[tuple[dict[str, int], list[str]]]

_DISTANCE = (
    {"distance": RANK_COUNT, "depth": DEPTHS, "height": HEIGHTS, "ends": FLAG},
    ["distance depth ends", "phase distance depth", "phase distance height", "distance"],
)
# The blocks of `engine.network.features`, in order: their measures, and the subsets that get a factor.
BLOCKS: Blocks = [
    ({"up": RANK_COUNT, "down": RANK_COUNT}, ["phase up", "phase down", "up", "phase"]),
    _DISTANCE,
    _DISTANCE,
    (
        {"above": RANK_COUNT + 1, "rank": RANK_COUNT, "height": HEIGHTS},
        ["above rank", "phase rank height", "phase above height", "phase above"],
    ),
    (
        {"wait": WAITS, "longest": WAITS, "blockers": BLOCKERS, "ends": FLAG},
        ["wait longest", "phase wait blockers", "phase longest ends", "blockers ends"],
    ),
    (
        {"rank": RANK_COUNT, "depth": DEPTHS, "ends": FLAG, "place": FLAG, "starts": FLAG},
        ["rank depth ends", "phase depth ends place starts", "phase rank starts", "rank"],
    ),
]


def factor_numbers(all_blocks: Blocks) -> Array:
    """For each phase and row, its factors: the listed ones, one for the row, and one for it in this phase."""
    blocks = []
    first = 0
    for measures, subsets in all_blocks:
        sizes = {"phase": PHASES, **measures}
        values = dict(zip(sizes, np.indices(list(sizes.values())), strict=True))
        columns = []
        for names in [*map(str.split, subsets), list(measures), list(sizes)]:
            shape = [sizes[name] for name in names]
            columns.append(first + np.ravel_multi_index([values[name] for name in names], shape))
            first += int(np.prod(shape))
        blocks.append(np.stack(columns, axis=-1).reshape(PHASES, -1, len(columns)))
    return np.concatenate(blocks, axis=1)


def row_numbers(all_blocks: Blocks) -> list[Array]:
    """Each block's rows, with an axis for each measure."""
    blocks = []
    first = 0
    for measures, _ in all_blocks:
        blocks.append(first + np.arange(np.prod(list(measures.values()))).reshape(*measures.values()))
        first += blocks[-1].size
    return blocks


def mirrored_rows() -> Array:
    """For each row, the one that takes its place when Aces and Kings, and up and down, are swapped."""
    foundations, up, down, order, cover, rank = row_numbers(BLOCKS)
    none_then_reversed = [0, *range(RANK_COUNT, 0, -1)]
    mirrored = [foundations[::-1, ::-1].T, down, up, order[none_then_reversed, ::-1], cover, rank[::-1]]
    return np.concatenate([block.ravel() for block in mirrored])
