"""The plain words of a report: a sentence for each division, and for each line of a sweep."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from crescent_cli.game.rules import Rules
from crescent_cli.policies.builtin import Sampler
from crescent_cli.policies.strategies import Own
from crescent_cli.reports import wording
from crescent_cli.reports.analysis.comparisons import SEQUENTIAL, Comparison
from crescent_cli.reports.analysis.divisions import Division, Standings, among
from crescent_cli.reports.analysis.statistics import deals_to_tell
from crescent_cli.reports.analysis.summary import WAITING, Report
from crescent_cli.reports.analysis.sweeps import Curve, Sweep, compared_lines
from crescent_cli.runs.groups import Group
from crescent_cli.runs.labels import OTHER_ROLE, Name, divide
from crescent_cli.text import counted, joined

MAX_NAMED, MAX_TRENDS = 3, 4
_OWN_WORDS = "no group ", "no setting ", "the data ", "the newer ", "the older ", "waiting until "
_BOTH_WAYS = "playbook plays both face up and face down, and uses whichever cards it can see."


def verdict(report: Report) -> str:
    """What programs get: the judgement of the comparisons that were asked for, or else a rule's worth."""
    standings = report.shown if report.shown.within == "player" else report.asked
    note = "The intervals allow for play having stopped at a --precision."
    sentences = [*_judge(report, standings), *_worth_of_sight(report), *cautions(report)]
    return " ".join([*sentences, note] if report.evidence.stopped else sentences)


def verdict_paragraphs(report: Report, full: bool = False) -> list[str]:
    """What people read. A grid's trends wait for the `full` report."""
    paragraphs = _judge(report, report.shown)
    if report.leaders:
        paragraphs.append(f"With each policy at its best, {_sentence(report, report.leaders)}")
    elif report.by_policy and report.shown is report.asked:
        paragraphs += _judge(report, report.by_policy)
    paragraphs += _worth_of_sight(report)
    if full or not report.shown.within:
        trends = (trend(report, sweep, line) for sweep, line in compared_lines(report))
        paragraphs += itertools.islice(filter(None, trends), MAX_TRENDS)
    return paragraphs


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
        names = some_of([report.labels[group.id].text for group in report.ranked if group in changed])
        advice = "To price a rule, play the same player under both."
        if any(pair.a.rules.face_down != pair.b.rules.face_down for pair in mixed):
            advice += f" {_BOTH_WAYS}"
        yield (
            f"The player changed along with the rules for {names}, so a gap to the other rules is not the "
            f"rule's alone. {advice}"
        )
    if _is_blind(report, *report.ranked):
        yield (
            "sampler never looks at hidden cards, even face up, so no number of deals will show a gap for "
            f"it. {_BOTH_WAYS}"
        )


def _bounds_sight(*groups: Group) -> bool:
    """Whether these are the solver, and a group under the same rules but face down."""
    face_up, face_down = sorted(groups, key=lambda group: group.rules.face_down)
    is_solver = face_up.reshuffle_strategy == Own.name
    return is_solver and face_down.rules == replace(face_up.rules, face_down=True)


def _worth_of_sight(report: Report) -> Iterator[str]:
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


def _is_blind(report: Report, *groups: Group) -> bool:
    """Whether `sampler` plays both face up and face down."""
    own = (group for group in groups if report.labels.player(group, "policy").spelling.name == Sampler.name)
    return len({group.rules.face_down for group in own}) > 1


def _judge(report: Report, standings: Standings) -> list[str]:
    if not report.ranked:
        return ["No deal is finished yet."]
    if not standings.pairs:
        return [_rate(report, report.ranked[0]), *_why_uncompared(report, standings)]
    paragraphs, alone = [], len(standings.divisions) == 1
    for division in standings.compared:
        shared = _said(report, division.centre, division.groups, shared=True)
        if standings.within == "player":
            paragraphs.append(f"For {shared}, {_worth(report, division)}")
        else:
            lead = {None: "", "policy": f"Under {shared}, ", "strategy": f"With {shared}, "}[standings.within]
            text = lead + _sentence(report, division, in_full=alone)
            # Our own words take a capital, and a name does not.
            paragraphs.append(text[0].upper() + text[1:] if text.startswith(_OWN_WORDS) else text)
    compared = {g for division in standings.compared for g in (division.centre, *division.gaps)}
    left_out = [group for group in report.ranked if group not in compared]
    if left_out and (standings is report.asked or standings.within == "player"):
        lacking = "a baseline" if standings.has_baseline else "a rival"
        if standings.within == "player":
            lacking = "the same player under other rules,"
        names = some_of([report.labels[group.id].text for group in left_out])
        paragraphs.append(f"Left out, for want of {lacking} on the same deals: {names}.")
    return paragraphs


def _sentence(report: Report, division: Division, in_full: bool = False) -> str:
    """`in_full` adds intervals, and what would settle a doubt."""
    name, reference = partial(_said, report, rivals=division.groups), report.reference(division)
    pairs = division.against(reference)

    def bounds(pair: Comparison) -> str:
        if not in_full:
            return ""
        if pair.a == division.centre:  # the standings measure from that, and the signs here must be theirs
            return _bounds(pair.flipped(), f"the gap of {name(pair.b)} is")
        return _bounds(pair)

    if ahead := [pair for pair in pairs if pair.clear and pair.gap.difference > 0]:
        first, *others = (name(pair.a) for pair in ahead)
        place = "is best, and " if division.standing(ahead[0].a) == "best" else "leads, and "
        also = f"; {some_of(others)} also beat{'s' * (len(others) == 1)} it" if others else ""
        size = _size(ahead[0]) + bounds(ahead[0])
        return f"{first} {place * any(pairs[1:])}beats {name(reference)} by {size}{also}."
    unclear = [pair for pair in pairs if not pair.clear]
    pair, family = (unclear or pairs)[0], _family(report, reference, [pair.a for pair in pairs])
    rival = family[1][pair.a] if family else name(pair.a)
    if not pair.unknown and not any(map(report.evidence.counts.wins, division.groups)):
        return f"no group won a deal. {_by_cards(report, division, pair)}".strip()
    if family:
        clearly = "clearly " * any(each.unknown or each.difference > 0 for each in pairs)
        head = f"no setting of {family[0]} {clearly}beats {name(reference)}"
    elif unclear:
        names = some_of([name(pair.a) for pair in unclear], "or")
        head = f"the data can't tell {name(reference)} from {names}"
    else:
        head = f"{name(reference)} is best"
    subject = f"; the closest, {rival}," if pairs[1:] and pair is pairs[0] else f"; {rival}"
    subject = ", which" if unclear == [pair] and not family else subject
    doubt = _doubt(pair) if unclear and abs(pair.difference) > 0 and (family or pair.withheld) else ""
    more = [_by_cards(report, division, pair)] if unclear and in_full else []
    if more and not (pair.difference < 0 and _is_yardstick(division, reference)):
        more.append(_to_settle(report, pair))
    return " ".join(filter(None, [f"{head}{subject} {_place(pair, bounds(pair))}{doubt}.", *more]))


def _is_yardstick(division: Division, reference: Group) -> bool:
    """Whether the others are candidates to replace it. More deals are wasted on one that trails."""
    is_usual = reference.reshuffle_strategy == WAITING and len(divide(division.groups, "policy")) == 1
    return is_usual or reference == division.baseline


def _doubt(pair: Comparison) -> str:
    among_many = f" among {pair.tested:,} pairs" if pair.withheld and pair.tested > 1 else ""
    return f", but that could be chance{among_many}"


def _place(pair: Comparison, bounds: str) -> str:
    if pair.unknown:
        return f"could be on either side, as the solver left {counted(pair.gap.undecided, 'deal')} unknown"
    if not pair.difference:
        return f"is level, to within {wording.points(pair.interval[1], 0, pair.interval[1], '-')[0]} points"
    return f"is {_size(pair)} {'ahead' if pair.difference > 0 else 'behind'}{bounds}"


def _size(pair: Comparison) -> str:
    return f"{pair.points('-')[0].lstrip('-')} points"


def _bounds(pair: Comparison, lead: str = "gap") -> str:
    gap, interval = pair.points()
    return f" ({lead} {gap}, 95% interval {interval})"


def _to_settle(report: Report, pair: Comparison) -> str:
    only_a, only_b, deals, undecided = pair.gap
    if pair.unknown:
        return "Give it more nodes before more deals."
    if _is_blind(report, pair.a, pair.b):
        return ""
    if pair.methods is SEQUENTIAL:
        return "To know more, play on with a smaller --precision, or with more --deals."
    gap = (abs(only_a - only_b) - undecided) / deals or pair.interval[1] / 2
    needed = wording.about(max(deals, deals_to_tell(gap, (only_a + only_b) / deals, pair.tested)))
    what = "that gap, if it is real" if pair.difference else "a gap of half that"
    return f"About {needed:,} deals of a fresh seed would show {what}."


def _by_cards(report: Report, division: Division, pair: Comparison) -> str:
    """What cards left say about a pair that wins do not separate."""
    if not pair.cards or not pair.cards.clear:
        return "Cards left don't separate them either." if pair.cards else ""
    if pair.cards.difference < 0:
        return _by_cards(report, division, pair.flipped())
    more, fewer = (_said(report, group, division.groups) for group in (pair.a, pair.b))
    size, interval = pair.cards.in_words("-")
    return f"By cards left, {fewer} is better: it leaves {size} fewer than {more} (95% interval {interval})."


def _worth(report: Report, division: Division) -> str:
    """Of each change of rules, to one player."""
    clauses, names = [], {g: report.labels.apart(g, division.groups).text for g in division.groups}
    for pair in division.gaps.values():
        if pair.clear:
            effect = f"{'adds' if pair.difference > 0 else 'costs'} {_size(pair)}{_bounds(pair)}"
        elif not (pair.gap.only_a or pair.gap.only_b or pair.unknown):
            effect = f"changes the result of none of {counted(pair.gap.deals, 'deal')}"
        elif pair.difference and not pair.unknown:
            verb = "add" if pair.difference > 0 else "cost"
            effect = f"seems to {verb} {_size(pair)}{_bounds(pair)}{_doubt(pair)}"
        else:
            effect = f"makes no clear difference: it {_place(pair, _bounds(pair))}"
        clauses.append(f"to {names[pair.a]} {effect}")
    return f"going from {names[division.centre] or 'the usual rules'} {'; '.join(clauses)}."


def trend(report: Report, sweep: Sweep, line: Curve) -> str:
    """How wins go from one end of a line to the other. Empty if there is no clear trend."""
    first, *inner, last = groups = list(line.values)
    if not inner:
        return ""
    # The verdict's own pairs come first, so that the two cannot disagree.
    known = (among(standings.pairs, groups) for standings in (report.shown, report.asked))
    whole = (pairs for pairs in known if 2 * len(pairs) == len(groups) * (len(groups) - 1))
    pairs = next(whole, None) or report.evidence.compare(itertools.combinations(groups, 2))
    beats = {(p.a, p.b) if p.gap.difference > 0 else (p.b, p.a) for p in pairs if p.clear}
    ranked = sorted(inner, key=report.ranked.index)
    high, low, values = ranked[0], ranked[-1], line.values
    if {(high, first), (high, last)} <= beats:
        course = f"rise to a peak at {values[high]}, and then fall"
    elif {(first, low), (last, low)} <= beats:
        course = f"fall to a low at {values[low]}, and then rise"
    elif {(first, last), (last, first)} & beats:
        course = "rise" if (last, first) in beats else "fall"
    else:
        return ""
    return f"As {sweep.key} goes from {values[first]} to {values[last]}, the wins of {line.label} {course}."


def _said(report: Report, group: Group, rivals: Sequence[Group], shared: bool = False) -> str:
    """What sets a group apart from its rivals, or else what they share, as a person would say it."""
    label = report.labels.shared(rivals) if shared else report.labels.apart(group, rivals)
    roles = [role for role in OTHER_ROLE if getattr(label, role)]
    if roles == ["strategy"] and label.strategy == WAITING:
        return label._replace(strategy="waiting until stuck").text
    players = {role: _player(report, report.labels.player(group, role)) for role in roles}
    return label._replace(**players).text or report.labels[group.id].text


def _player(report: Report, name: Name) -> str:
    versions, short = report.edits.get(name.spelling.name, []), report.labels.without_file(name)
    if len(versions) != 2:
        return str(short)
    return f"the {'older' if name.version == versions[0] else 'newer'} {short._replace(digits=0)}"


def _family(report: Report, reference: Group, rivals: list[Group]) -> tuple[str, dict[Group, str]] | None:
    """If the rivals are all settings of a player that the reference is not: its name, and their settings."""
    for role, other in OTHER_ROLE.items():
        names = {group: report.labels.player(group, role) for group in rivals}
        kinds = {(name.spelling.name, name.version) for name in names.values()}
        is_new = report.labels.player(reference, role).spelling.name not in dict(kinds)
        if rivals[1:] and len(kinds) == len(divide([reference, *rivals], other)) == 1 and is_new:
            settings = {g: report.labels[g.id].given or name.settings for g, name in names.items()}
            bare = names[rivals[0]]._replace(spelling=names[rivals[0]].spelling._replace(parameters={}))
            return _player(report, bare), {group: text or "the default" for group, text in settings.items()}
    return None


def _rate(report: Report, group: Group) -> str:
    own = report.figures[group]
    rate = f"{own.rate_text} (95% interval {wording.percent_range(own.ci_low, own.ci_high)})"
    text = f"{report.labels[group.id].text} won {own.wins:,} of {counted(own.deals, 'deal')}: {rate}."
    if own.unwinnable or own.unknown:
        text += f" Proved lost: {own.unwinnable:,}. Still unknown: {own.unknown:,}."
    return text


def _why_uncompared(report: Report, standings: Standings) -> Iterator[str]:
    if standings.within and all(len(division.groups) == 1 for division in standings.divisions):
        yield f"No two groups have the same {standings.within} and rules, so nothing is compared within one."
    elif len(report.ranked) > 1:
        whose = "the baseline's" if standings.has_baseline else "another's"
        yield f"No group shares {whose} deals, so nothing is compared. Give them the same --seed and --start."


def some_of(labels: Sequence[str], joint: str = "and") -> str:
    if len(labels) > MAX_NAMED:
        labels = [*labels[: MAX_NAMED - 1], f"{len(labels) - MAX_NAMED + 1} other groups"]
    return joined(labels, joint)
