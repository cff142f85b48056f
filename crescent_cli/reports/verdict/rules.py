"""What a change of rules is worth, and why a gap between rules may not be that."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

from crescent_cli.game.rules import Rules
from crescent_cli.policies.builtin import Sampler
from crescent_cli.policies.strategies import Own
from crescent_cli.reports.analysis.comparisons import Comparison
from crescent_cli.reports.analysis.divisions import Division
from crescent_cli.reports.analysis.summary import Report
from crescent_cli.reports.verdict.gaps import could_be_chance, in_brackets, standing
from crescent_cli.reports.verdict.names import labels_of, shared_name
from crescent_cli.runs.groups import Group, divide
from crescent_cli.text import counted

_BOTH_WAYS = "playbook plays both face up and face down, and uses whichever cards it can see."


def worth_of_rules(report: Report, division: Division) -> str:
    """To one player."""
    names = {group: report.labels.apart(group, division.groups).text for group in division.groups}
    before = names[division.centre] or "the usual rules"
    changes = "; ".join(f"to {names[group]} {_effect(pair)}" for group, pair in division.gaps.items())
    return f"For {shared_name(report, division)}, going from {before} {changes}."


def _effect(pair: Comparison) -> str:
    bounds = in_brackets(pair)
    if pair.clear and pair.difference > 0:
        return f"adds {pair.size} points{bounds}"
    if pair.clear:
        return f"costs {pair.size} points{bounds}"
    if not (pair.gap.only_a or pair.gap.only_b or pair.unknown):
        return f"changes the result of none of {counted(pair.gap.deals, 'deal')}"
    if pair.unknown or pair.difference == 0:
        return f"makes no clear difference: it {standing(pair, bounds)}"
    if pair.difference > 0:
        return f"seems to add {pair.size} points{bounds}, but {could_be_chance(pair)}"
    return f"seems to cost {pair.size} points{bounds}, but {could_be_chance(pair)}"


def cautions(report: Report) -> Iterator[str]:
    """Why a gap between rules may not be what the rule is worth."""
    lonely = {groups[0] for groups in divide(report.ranked, "player") if len(groups) == 1}
    mixed = [
        pair
        for pair in report.shown.pairs
        if pair.a.rules != pair.b.rules and lonely & {pair.a, pair.b} and not _bounds_sight(pair.a, pair.b)
    ]
    if mixed:
        changed = lonely & {group for pair in mixed for group in (pair.a, pair.b)}
        names = labels_of(report, [group for group in report.ranked if group in changed])
        advice = "To price a rule, play the same player under both."
        if any(pair.a.rules.face_down != pair.b.rules.face_down for pair in mixed):
            advice += f" {_BOTH_WAYS}"
        yield (
            f"The player changed along with the rules for {names}, so a gap to the other rules is not the "
            f"rule's alone. {advice}"
        )
    if is_blind(report, *report.ranked):
        yield (
            "sampler never looks at hidden cards, even face up, so no number of deals will show a gap for "
            f"it. {_BOTH_WAYS}"
        )


def _bounds_sight(*groups: Group) -> bool:
    """Whether these are the solver, and a group under the same rules but face down."""
    face_up, face_down = sorted(groups, key=lambda group: group.rules.face_down)
    is_solver = face_up.reshuffle_strategy == Own.name
    return is_solver and face_down.rules == replace(face_up.rules, face_down=True)


def worth_of_sight(report: Report) -> Iterator[str]:
    """No player beats the solver face up, and a better one than ours may yet be found face down."""
    solvers = [group for group in report.ranked if group.reshuffle_strategy == Own.name]
    best_pairs: dict[Rules, tuple[Group, Group]] = {}
    for solver, rival in itertools.product(solvers, report.ranked):
        if _bounds_sight(solver, rival):
            best_pairs.setdefault(solver.rules, (solver, rival))
    for pair in report.evidence.compare(best_pairs.values()):
        most = pair.points("-")[1].rpartition(" to ")[2]
        solver_name, rival_name = (report.labels[group.id].text for group in (pair.a, pair.b))
        yield (
            f"Seeing the cards is worth at most {most} points. That is the far end of the 95% interval for "
            f"the gap between {solver_name} and {rival_name}, which a better player face down would narrow."
        )


def is_blind(report: Report, *groups: Group) -> bool:
    """Whether `sampler` plays both face up and face down."""
    own = (group for group in groups if report.labels.player(group, "policy").spelling.name == Sampler.name)
    return len({group.rules.face_down for group in own}) > 1
