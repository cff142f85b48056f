"""A few sentences for each group: how far it trails its baseline, why, and a game that shows it."""

from typing import NamedTuple

from crescent_cli import wording
from crescent_cli.books.names import short_name
from crescent_cli.diagnosis.baselines import Matchup, Side
from crescent_cli.diagnosis.habits import HABITS, NAMES, OTHER
from crescent_cli.diagnosis.running import Examined
from crescent_cli.diagnosis.tally import Estimate, Tally
from crescent_cli.reports.pointers import Pointer
from crescent_cli.runs import ranges
from crescent_cli.runs.groups import Group
from crescent_cli.text import counted, shell_word, typed


class Summary(NamedTuple):
    text: str
    example: Pointer | None = None
    """It opens a typical game of the costliest habit."""
    move: int | None = None
    """Where that game shows the habit. It need not be the losing move."""


def habit_in_words(tally: Tally, habit: int) -> str:
    if NAMES[habit] == "reshuffled_late" and not tally.spent.any():
        return "leaving its reshuffles unused"
    return HABITS[NAMES[habit]]


def as_told(examined: Examined) -> list[Matchup]:
    """The order for people: first the groups that are held against another of the groups."""
    baselines = {baseline.group for _, baseline in examined.matchups if baseline}
    return sorted(examined.matchups, key=lambda each: (not each.baseline, each.own.group in baselines))


def summaries(examined: Examined) -> dict[Group, Summary]:
    return {matchup.own.group: _summary(examined, matchup) for matchup in as_told(examined)}


def _summary(examined: Examined, matchup: Matchup) -> Summary:
    own, baseline = matchup
    tally = examined.tallies[own.group]
    won = f"{examined.labels[own.group.id].text} won {tally.wins:,} of {counted(tally.games, 'game')}."
    if baseline is None:
        return Summary(f"{won} The solver plans a whole game at once, so it has no decisions to judge.")
    if baseline.group == own.group:
        stronger = "sampler:effort=64" if own.group.rules.face_down else "master:horizon=30"
        advice = f"To see its habits, add a stronger one to the run, such as {stronger}."
        return Summary(f"{won} It is the default player itself. {advice}")
    name, their_name = examined.names[own.group]
    gap = tally.gap()
    first = tally.clearly_first()
    sentences = [_difference(name, their_name, gap)]
    if first is not None:
        sentences.append(_cause(habit_in_words(tally, first), first, tally.cost(first), gap))
    elif gap.size > 0:
        sentences.append(_leading_habits(tally))
    elif gap.high >= 0:
        sentences.append("No habit is clearly first.")
    sentences.append(_evidence(tally, gap, first))
    if not tally.is_settled():
        sentences.append(_how_to_tell(ranges.size(examined.run.counted(own.group)), examined.request.games))
    text = " ".join(sentences)
    habit = tally.ranked()[0]
    is_worth_seeing = first == habit or (first is None and gap.size > 0 and tally.cost(habit).size > 0)
    if not is_worth_seeing or not (example := tally.typical(habit)):
        return Summary(text)
    lead = f"A typical case of {habit_in_words(tally, habit)}, beside {their_name}'s line"
    return Summary(
        text, Pointer(lead, _command(examined, own, baseline, example.deal, example.move)), example.move
    )


def _points(fraction: float) -> str:
    return f"{100 * fraction:.0f}" if abs(fraction) >= 0.095 else wording.in_points(fraction)


def _difference(name: str, their_name: str, gap: Estimate) -> str:
    if gap.size == 0:
        return f"{name} wins as often as {their_name}."
    sentence = (
        f"{name} wins {_points(abs(gap.size))} points {'fewer' if gap.size > 0 else 'more'} than {their_name}"
    )
    return f"{sentence}, which may be chance." if gap.low <= 0 <= gap.high else f"{sentence}."


def _cause(words: str, habit: int, cost: Estimate, gap: Estimate) -> str:
    subject = "Play that fits no named habit" if habit == OTHER else words.capitalize()
    if gap.size <= 0:
        return f"{subject} still costs it {_points(cost.size)} points."
    if _points(cost.size) == _points(gap.size):
        return f"{subject} accounts for all {_points(gap.size)} of them."
    if cost.size > gap.size:
        return f"{subject} accounts for all of them: it costs {_points(cost.size)}, and other play gains."
    return f"{subject} accounts for {_points(cost.size)} of them."


def _leading_habits(tally: Tally) -> str:
    """For a group that trails, so that some habit has a charge."""
    first, second, *_ = sorted(tally.ranked(), key=lambda habit: -tally.cost(habit).size)
    charges = f"{_points(tally.cost(first).size)} for {habit_in_words(tally, first)}"
    if tally.cost(second).size > 0:
        charges += f", and {_points(tally.cost(second).size)} for {habit_in_words(tally, second)}"
    return f"No habit is clearly first. It is charged {charges}."


def _evidence(tally: Tally, gap: Estimate, first: int | None) -> str:
    def span(estimate: Estimate) -> str:
        return f"{_points(estimate.low)} to {_points(estimate.high)}"

    if gap.size < 0:
        gap = Estimate(-gap.size, -gap.high, -gap.low)
    intervals = f"{span(gap)} for the difference"
    if first is not None:
        intervals += f", and {span(tally.cost(first))} for the habit"
    return f"On {counted(tally.games, 'game')}, the 95% interval is {intervals}."


def _how_to_tell(stored: int, allowed: int) -> str:
    if stored > allowed:
        return "To tell, raise --games."
    if stored < allowed:
        return "To tell, simulate more games."
    return "To tell, simulate more games and raise --games."


def _command(examined: Examined, own: Side, baseline: Side, deal: int, move: int) -> str:
    run = examined.run
    game = shell_word(str(short_name(run.source, deal)))
    command = f"crescent replay {typed(run.path)} {game} --group {own.group.id}"
    if baseline.group in run.groups:
        command += f" --baseline {baseline.group.id}"
    command += f" --move {move}"
    if any(plugin.home for side in (own, baseline) for plugin in side.player.plugins):
        command += " --trust-code"
    return command
