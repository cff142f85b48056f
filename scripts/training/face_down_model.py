"""The face-down network as a model, and its lessons."""

from typing import Any, ClassVar

import numpy as np

from crescent_cli.engine.face_down import features
from crescent_cli.engine.face_down.evaluation import VIEW_WEIGHTS, new_view_planner
from crescent_cli.engine.network import features as face_up
from crescent_cli.engine.records import Array, new_record
from scripts.training import factors, kernels
from scripts.training.learning import Model
from scripts.training.lessons import Lesson
from scripts.training.selfplay import play_face_down

# At first only the added rows learn, so that their large errors do not undo what the face-up network knows.
SETTLING_ROUNDS = 30

_DISTANCE = ["distance", "distance pair", "phase distance pair", "phase distance depth"]
_SUBSETS = [
    ["rank hidden", "phase rank hidden", "phase hidden depth capped lowest", "rank depth capped"],
    ["hidden depth capped", "phase hidden depth capped", "phase share hidden", "phase share suited"],
    ["longest blockers", "phase longest hidden", "phase blockers hidden", "share longest"],
    _DISTANCE,
    _DISTANCE,
    ["rank pair", "phase rank pair", "phase place turns total", "phase rank total"],
    ["wait", "phase wait", "phase wait height", "wait place turns"],
    ["count", "phase count", "phase turns", "phase"],
    ["ace", "phase ace", "phase king", "phase finishable"],
]
BLOCKS = factors.BLOCKS + list(zip(features.BLOCKS, _SUBSETS, strict=True))


def _mirrored_rows() -> Array:
    added = factors.row_numbers(BLOCKS)[len(factors.BLOCKS) :]
    over_unseen, hidden, cover, up, down, rank, wait, count, finisher = added
    mirrored = [over_unseen[::-1], hidden, cover, down, up, rank[::-1], wait, count, finisher.swapaxes(0, 1)]
    return np.concatenate([factors.mirrored_rows(), *(block.ravel() for block in mirrored)])


_describe = features.describer(kernels.append_rows)


@kernels.fast
def _list_rows(examples: Array, rows: Array) -> None:
    for index in range(len(examples)):
        _describe(examples[index].pos, examples[index].unseen, rows[index])


class ViewModel(Model):
    numbers = factors.factor_numbers(BLOCKS)
    mirror = _mirrored_rows()
    list_rows = staticmethod(_list_rows)
    settling = False

    def _add_gradient(self, phase: int, examples: Array) -> None:
        super()._add_gradient(phase, examples)
        if self.settling:
            self.factors.gradient[: self.numbers[:, face_up.ROWS :].min()] = 0
            for weights in (self.head, self.head_bias, self.output, self.direct):
                weights.gradient[:] = 0


class ViewLesson(Lesson):
    play_games = staticmethod(play_face_down)
    decay = 0.6
    explore_one_in = 40
    consolation = 0.0
    # Games with four show the first network the better-known views that longer games bring it.
    starting_reshuffles: ClassVar = {4: 0.06, 3: 0.74, 2: 0.15, 1: 0.04, 0: 0.01}

    def new_planner(self) -> Any:
        return new_view_planner(new_record(VIEW_WEIGHTS))

    def _play_round(self, number: int, model: Any, planner: Any, tally: Array) -> None:
        model.settling = number < SETTLING_ROUNDS
        super()._play_round(number, model, planner, tally)
