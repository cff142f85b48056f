"""However often they are struck, `tune` and `diagnose` must give the answer of an unbroken command.

Each has more work than one attempt can do, so it ends between blows only if it keeps what was finished.
"""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from crescent_cli.text import counted
from scripts.checks.random_kills.blows import Striker, expect, finish


def check_tune(striker: Striker, scratch: Path, seed: int) -> str:
    run = scratch / "tuned"
    tune = ["tune", "--policy", "weighted:anchor=0..100,movable=0..5", "--deals", 30_000, "--seed", seed]
    return _check(striker, [*tune, "--out", run], lambda: shutil.rmtree(run))


def check_diagnose(striker: Striker, scratch: Path, seed: int) -> str:
    run = scratch / "pair"
    finish("simulate", "--deals", 400, "--seed", seed, "--policy", "expert", "--policy", "tips", "--out", run)
    return _check(striker, ["diagnose", run, "--nodes", 200], lambda: None)


def _check(striker: Striker, command: Sequence[object], start_afresh: Callable[[], None]) -> str:
    command = [*command, "--format", "json"]
    expected = finish(*command)
    start_afresh()
    answers = 0
    while striker.left:
        if (answer := striker.attempt(*command)) is not None:
            expect(answer == expected, f"the answer changed to {answer}")
            answers += 1
            start_afresh()
    expect(answers > 0, "it never ended between blows: finished work is lost, or --kills is too low")
    expect(finish(*command) == expected, "the last answer changed")
    return f"It reached the unbroken answer {counted(answers, 'time')} between blows, and once after them."
