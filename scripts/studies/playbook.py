"""What are the playbook's rules and the usual advice worth? Changes each, and writes `playbook.md`."""

from typing import NamedTuple

import click
import pandas as pd

import crescent_cli
from crescent_cli import wording
from crescent_cli.game.playbook import RULES
from crescent_cli.reports.charts import plots
from crescent_cli.reports.tabular import markdown_table
from scripts.studies.counts import Contrast, Count, gaps
from scripts.studies.readers import MOST_ARRANGEMENTS
from scripts.studies.study import Study, study_command

ALL_RULES = "All eight rules"
NO_SUMS = "Without arithmetic"
FALLIBLE = "Fallible"
FALLIBLE_SETTINGS = "sight=0.7,slips=0.2"
WITHOUT_A_RULE = {f"Without rule {number}, `{rule}`": f"{rule}=off" for number, rule in enumerate(RULES, 1)}
PLAYBOOKS = {
    **WITHOUT_A_RULE,
    NO_SUMS: "add_up=off",
    **{f"Reach {reach}": f"reach={reach}" for reach in (3, 6, 10)},
    "Preparing moves may shift an anchor": "pin_anchors=off",
    "Gathering only when stuck": "gather_first=off",
    FALLIBLE: FALLIBLE_SETTINGS,
    f"{FALLIBLE}, without arithmetic": f"{FALLIBLE_SETTINGS},add_up=off",
    f"{FALLIBLE}, without looking hard": f"{FALLIBLE_SETTINGS},look_hard=off",
}
REPLAYED = (ALL_RULES, NO_SUMS, FALLIBLE)
READERS = {
    "The short version": ("scripts.studies.readers:ShortReader", "playbook:add_up=off"),
    "The eight rules": ("scripts.studies.readers:FullReader", "playbook"),
}

ADVICE = {
    "bounce": "bouncing between piles",
    "keep_piles": "keeping piles open",
    "take_back": "taking cards back",
    "avoid_burying": "sparing the cards needed next",
    "free_ends": "keeping Aces and Kings free",
}
ALL_ADVICE = "All five pieces"
NO_ADVICE = "Without any of the advice"
ANCHOR = "Plus keeping anchors"
TIPS = {
    **{f"Without {name}": f"{switch}=off" for switch, name in ADVICE.items()},
    NO_ADVICE: ",".join(f"{switch}=off" for switch in ADVICE),
    ANCHOR: "anchor=on",
}


class Trial(NamedTuple):
    """A policy and its variants on the same deals. Each is known by its label."""

    run: str
    games: dict[str, pd.DataFrame]
    gaps: dict[str, Contrast]

    def won(self, label: str) -> str:
        return Count.of(self.games[label]).rate_text

    def cells(self, label: str) -> list[str]:
        if label not in self.gaps:
            return [self.won(label), wording.MISSING, wording.MISSING]
        won, points, interval, _ = self.gaps[label].cells
        return [won, points, interval]


def play(
    study: Study, deals: int, policy: str, usual: str, variants: dict[str, str], transfer: bool
) -> Trial:
    """`usual` is the label of the policy as it stands, and `variants` has the settings of each other."""
    part = f"{policy}-{deals}{'' if transfer else '-no-transfer'}"
    policies = [policy, *(f"{policy}:{settings}" for settings in variants.values())]
    games = study.simulate(deals, part, policy=policies, transfer=transfer)
    names = dict(zip([usual, *variants], games["policy"].unique(), strict=True))
    found = {gap.pair.a.policy: gap for gap in gaps(games.attrs["run"], baseline=names[usual])}
    return Trial(
        games.attrs["run"],
        {label: games[games["policy"] == name] for label, name in names.items()},
        {label: found[names[label]] for label in variants},
    )


def replay_wins(trial: Trial, label: str) -> int:
    """How many there are. `replay` raises an error unless the plain board ends as the row says."""
    wins = trial.games[label].query("won")
    return sum(crescent_cli.replay(trial.run, *win).won for win in wins[["deal", "policy"]].to_numpy())


def table(policy: str, with_transfers: Trial, without: Trial) -> str:
    return markdown_table(
        [f"`{policy}`", "Won", "Points", "95% interval", "Won without transfers", "Points", "95% interval"],
        [[label, *with_transfers.cells(label), *without.cells(label)] for label in with_transfers.games],
    )


def readers_table(study: Study, deals: int) -> str:
    rows = []
    for label, (reader, policy) in READERS.items():
        games = study.simulate(deals, f"readers-{deals}", policy=[reader, policy])
        theirs, ours = games["policy"].unique()
        (gap,) = (gap for gap in gaps(games.attrs["run"], baseline=ours) if gap.pair.a.policy == theirs)
        rows.append([label, gap.won, gap.baseline_won, *gap.pair.points()])
    return markdown_table(
        ["Text", "The plain player wins", "`playbook` wins", "Points", "95% interval"], rows
    )


@study_command("playbook", __doc__)
@click.option("--deals", default=20_000, show_default=True)
@click.option("--reader-deals", default=8_000, show_default=True, help="For the slow, plain players.")
def main(study: Study, deals: int, reader_deals: int) -> None:
    book, strict_book = (play(study, deals, "playbook", ALL_RULES, PLAYBOOKS, on) for on in (True, False))
    tips, strict_tips = (play(study, deals, "tips", ALL_ADVICE, TIPS, on) for on in (True, False))
    face_down = Count.of(study.simulate(deals, f"{deals}-face-down", policy="playbook", face_down=True))
    replayed = sum(replay_wins(trial, label) for trial in (book, strict_book) for label in REPLAYED)
    chart = [plots.Panel("", [gap.mark(label.replace("`", "")) for label, gap in book.gaps.items()])]
    advice = [
        f"{name[0].upper()}{name[1:]} {tips.gaps[f'Without {name}'].worth(sign=-1)}."
        for name in ADVICE.values()
    ]
    study.publish(
        "What is each rule of the playbook worth?",
        f"`playbook` follows [eight rules that a person can learn](../docs/how-to-win.md), and wins "
        f"{book.won(ALL_RULES)} of deals (95% interval {Count.of(book.games[ALL_RULES]).interval_text}), or "
        f"{strict_book.won(ALL_RULES)} without transfers. Without arithmetic it wins {book.won(NO_SUMS)}. "
        f"A model of a fallible player wins {book.won(FALLIBLE)}. "
        f"The usual advice wins {tips.won(ALL_ADVICE)}.",
        plots.differences(chart, "Win rate against the playbook with all eight rules"),
        table("playbook", book, strict_book),
        "The *reach* is the most moves that may prepare a step. The fallible player is "
        f"[`playbook:{FALLIBLE_SETTINGS}`](../docs/policies.md#playbook).",
        f"[Face down](../docs/face-down.md), where it sees only the cards that have been on top, `playbook` "
        f"wins {face_down.rate_text} (95% interval {face_down.interval_text}).",
        "## Is the guide true as written?",
        "`scripts/studies/readers.py` has a plain Python player for each version of the guide. Each "
        "follows its text sentence by sentence, and breaks ties at random. "
        f"It stops looking after {MOST_ARRANGEMENTS:,} arrangements of a suit. "
        f"They played the first {reader_deals:,} deals.",
        readers_table(study, reader_deals),
        "## The usual advice",
        "`tips` is [one reading of that advice](../docs/policies.md#tips), with untuned weights: another "
        f"reading may be worth more. Each piece is measured with the other four in place. {' '.join(advice)} "
        f"Keeping anchors, which is not usual advice, {tips.gaps[ANCHOR].worth()}.",
        table("tips", tips, strict_tips),
        "## Method",
        f"Every row plays the first {deals:,} deals of seed {study.seed}, face up, with three reshuffles and "
        "take-backs. It reshuffles when the policy offers no move. The playbook's rules were chosen on "
        "seeds of 1000 and up.",
        "Points are percentage points of win rate against the table's first row on the same deals, with "
        "Tango's interval. The rules depend on each other, so their worths do not add up.",
        f"All {replayed:,} face-up wins of `playbook`, `playbook:add_up=off` and the fallible player, "
        "with and without transfers, were replayed on the plain `Board`. No person's play has been measured.",
    )


if __name__ == "__main__":
    main()
