"""The verdict on one division: who beats whom, and what would settle a doubt."""

from crescent_cli import wording
from crescent_cli.reports.analysis.comparisons import SEQUENTIAL, Comparison
from crescent_cli.reports.analysis.divisions import Division
from crescent_cli.reports.analysis.statistics import deals_to_tell
from crescent_cli.reports.analysis.summary import WAITING, Report
from crescent_cli.reports.verdict.gaps import could_be_chance, in_brackets, standing
from crescent_cli.reports.verdict.names import family_of, name_among, some_of
from crescent_cli.reports.verdict.rules import is_blind
from crescent_cli.runs.groups import Group, divide


class Rivals:
    """A division's groups, each against the one that a person measures the others by."""

    def __init__(self, report: Report, division: Division, *, in_full: bool = False) -> None:
        """`in_full` adds intervals, and what would settle a doubt."""
        self._report = report
        self._division = division
        self._in_full = in_full
        self._reference = report.reference(division)
        self._reference_name = self._name(self._reference)
        self._pairs = division.against(self._reference)
        self._unclear = [pair for pair in self._pairs if not pair.clear]

    def verdict(self) -> str:
        """Some sentences, with no capital at the start."""
        if ahead := [pair for pair in self._pairs if pair.clear and pair.gap.difference > 0]:
            return self._someone_beats_it(ahead)
        closest = self._unclear[0] if self._unclear else self._pairs[0]
        if not closest.unknown and not any(map(self._report.evidence.counts.wins, self._division.groups)):
            sentences = ["no group won a deal.", self._by_cards(closest)]
        elif self._unclear and self._in_full:
            sentences = [self._none_beats_it(closest), self._by_cards(closest), self._to_settle(closest)]
        else:
            sentences = [self._none_beats_it(closest)]
        return " ".join(filter(None, sentences))

    def _someone_beats_it(self, ahead: list[Comparison]) -> str:
        best, *others = ahead
        name = self._name(best.a)
        reference = self._reference_name
        margin = f"{best.size} points{self._bounds(best)}"
        if len(self._pairs) == 1:
            claim = f"{name} beats {reference} by {margin}"
        elif self._division.standing(best.a) == "best":
            claim = f"{name} is best, and beats {reference} by {margin}"
        else:
            claim = f"{name} leads, and beats {reference} by {margin}"

        if not others:
            return f"{claim}."
        if len(others) == 1:
            return f"{claim}; {self._name(others[0].a)} also beats it."
        return f"{claim}; {some_of([self._name(pair.a) for pair in others])} also beat it."

    def _none_beats_it(self, closest: Comparison) -> str:
        reference = self._reference_name
        family = family_of(self._report, [pair.a for pair in self._pairs], self._reference)
        rival = family.settings[closest.a] if family else self._name(closest.a)
        place = standing(closest, self._bounds(closest))
        # "Can't tell" says as much already, unless the interval seems to disagree.
        if self._unclear and abs(closest.difference) > 0 and (family or closest.withheld):
            place = f"{place}, but {could_be_chance(closest)}"

        if family and any(pair.unknown or pair.difference > 0 for pair in self._pairs):
            claim = f"no setting of {family.name} clearly beats {reference}"
        elif family:
            claim = f"no setting of {family.name} beats {reference}"
        elif len(self._unclear) == 1:
            return f"the data can't tell {reference} from {rival}, which {place}."
        elif self._unclear:
            names = some_of([self._name(pair.a) for pair in self._unclear], "or")
            claim = f"the data can't tell {reference} from {names}"
        else:
            claim = f"{reference} is best"

        if len(self._pairs) > 1 and closest is self._pairs[0]:
            return f"{claim}; the closest, {rival}, {place}."
        return f"{claim}; {rival} {place}."

    def _by_cards(self, pair: Comparison) -> str:
        """What cards left say about a pair that wins do not separate."""
        if not pair.cards:
            return ""
        if not pair.cards.clear:
            return "Cards left don't separate them either."
        if pair.cards.difference < 0:
            return self._by_cards(pair.flipped())
        worse, better = self._name(pair.a), self._name(pair.b)
        size, interval = pair.cards.in_words("-")
        return (
            f"By cards left, {better} is better: it leaves {size} fewer than {worse} "
            f"(95% interval {interval})."
        )

    def _to_settle(self, pair: Comparison) -> str:
        if pair.difference < 0 and self._others_are_candidates():
            return ""  # more deals are wasted on one that trails
        if pair.unknown:
            return "Give it more nodes before more deals."
        if is_blind(self._report, pair.a, pair.b):
            return ""
        if any(run.seed is None for run in self._report.runs):
            return ""  # fresh deals would answer another question
        if pair.methods is SEQUENTIAL:
            return "To know more, play on with a smaller --precision, or with more --deals."
        if pair.difference:
            return f"About {_deals_needed(pair):,} deals of a fresh seed would show that gap, if it is real."
        return f"About {_deals_needed(pair):,} deals of a fresh seed would show a gap of half that."

    def _others_are_candidates(self) -> bool:
        """Whether the question is if any of them should replace the reference."""
        is_one_policy = len(divide(self._division.groups, "policy")) == 1
        is_usual = is_one_policy and self._reference.reshuffle_strategy == WAITING
        return is_usual or self._reference == self._division.baseline

    def _bounds(self, pair: Comparison) -> str:
        if not self._in_full:
            return ""
        # The standings measure from the centre, and the signs here must be theirs.
        if pair.a == self._division.centre:
            return in_brackets(pair.flipped(), f"the gap of {self._name(pair.b)} is")
        return in_brackets(pair)

    def _name(self, group: Group) -> str:
        return name_among(self._report, group, self._division.groups)


def _deals_needed(pair: Comparison) -> int:
    """To show the gap that was seen; or for a level pair, half of the largest that it may have."""
    only_a, only_b, deals, undecided = pair.gap
    gap = (abs(only_a - only_b) - undecided) / deals or pair.interval[1] / 2
    return wording.about(max(deals, deals_to_tell(gap, (only_a + only_b) / deals, pair.tested)))
