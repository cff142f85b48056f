import gc
import time

from crescent_cli import garbage


def test_a_command_collects_as_usual_once_it_has_started(monkeypatch):
    """Or cycles that hold a search's tables would pile up over a long run."""
    monkeypatch.setattr(garbage, "STARTING_SECONDS", 0.5)
    usual = gc.get_threshold()
    garbage.collect_less_at_first()
    assert gc.get_threshold() > usual
    deadline = time.monotonic() + 60
    while gc.get_threshold() != usual and time.monotonic() < deadline:
        time.sleep(0.05)
    assert gc.get_threshold() == usual
