import gc
import time

import pytest

from crescent_cli.engine import garbage
from crescent_cli.engine.compiling import _CompilerClock


@pytest.fixture
def compiler(monkeypatch):
    monkeypatch.setattr(garbage, "STARTING_SECONDS", 0.1)
    monkeypatch.setattr(garbage, "COMPILER", _CompilerClock())
    return garbage.COMPILER


def test_a_command_collects_as_usual_once_it_has_compiled_and_started(compiler):
    """Or cycles that hold a search's tables would pile up over a long run."""
    usual = gc.get_threshold()
    compiler.enter()
    garbage.collect_less_at_first()
    time.sleep(3 * garbage.STARTING_SECONDS)
    while_compiling = gc.get_threshold()
    compiler.leave()
    deadline = time.monotonic() + 60
    while gc.get_threshold() != usual and time.monotonic() < deadline:
        time.sleep(0.05)
    assert while_compiling > usual
    assert gc.get_threshold() == usual
