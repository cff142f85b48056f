"""The phrases for one gap between two groups."""

from crescent_cli import wording
from crescent_cli.reports.analysis.comparisons import Comparison
from crescent_cli.text import counted


def standing(pair: Comparison, bounds: str) -> str:
    """Where the first group stands, to follow its name. `bounds` comes after the size of a gap."""
    if pair.unknown:
        return f"could be on either side, as the solver left {counted(pair.gap.undecided, 'deal')} unknown"
    if pair.difference > 0:
        return f"is {pair.size} points ahead{bounds}"
    if pair.difference < 0:
        return f"is {pair.size} points behind{bounds}"
    _, high = pair.interval
    margin, _ = wording.points(high, 0, high, "-")
    return f"is level, to within {margin} points"


def in_brackets(pair: Comparison, lead: str = "gap") -> str:
    gap, interval = pair.points()
    return f" ({lead} {gap}, 95% interval {interval})"


def could_be_chance(pair: Comparison) -> str:
    if pair.withheld and pair.tested > 1:
        return f"that could be chance among {pair.tested:,} pairs"
    return "that could be chance"
