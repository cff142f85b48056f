"""How many deals can be won? Solves each, checks each loss, retries the unknown, and writes `winnability.md`.

The figures are kept in CSV files beside the page, after each ten million deals and each retry. The study goes
on from those files, so delete them to measure everything again.
"""

import math
import multiprocessing
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import click
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

from crescent_cli import Board, CrescentError, InputError, wording
from crescent_cli.reports.charts.style import new_chart, styled
from crescent_cli.reports.tabular import markdown_table
from crescent_cli.solver.findings import Proof
from crescent_cli.solver.game_solver import Answer, GameSolver
from crescent_cli.solver.limits import DEFAULT_NODES
from crescent_cli.solver.proofs.exact.search import Exhausted
from crescent_cli.solver.proofs.lone_suit import Unfinished
from crescent_cli.solver.proofs.room.search import NoRoom
from crescent_cli.solver.proofs.stuck import Immovable, NoFinisher
from crescent_cli.text import counted
from scripts.check_losses import check
from scripts.studies.counts import Count
from scripts.studies.study import Study, study_command

SLICE = 10_000_000
CHECK_LIMIT = 30_000
"""For the second prover. Its own default would take days here."""
LEVELS = [step * 10**power for power in range(1, 7) for step in (1, 3)][:-1]
"""Budgets at which the undecided deals are counted, for the chart."""
Row = dict[Any, Any]


class Sheet(dict[int, Row]):
    """A CSV file's rows by their deal. A file with other columns is not read."""

    def __init__(self, study: Study, name: str, *columns: str) -> None:
        self.path = study.out / f"{study.name}-{name}.csv"
        self._seed = study.seed
        self._columns = columns
        stored = pd.read_csv(self.path, keep_default_na=False) if self.path.exists() else pd.DataFrame()
        rows = stored.to_dict("records") if list(stored) == ["seed", *columns] else []
        if any(row["seed"] != study.seed for row in rows):
            raise InputError(f"{self.path} holds the study of another seed. Give this one its own --out")
        super().__init__((row[columns[0]], row) for row in rows)

    def frame(self, end: float = math.inf) -> pd.DataFrame:
        rows = [self[deal] for deal in sorted(self) if deal < end]
        return pd.DataFrame(rows, columns=["seed", *self._columns]).assign(seed=self._seed)

    def save(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.frame().to_csv(unfinished := self.path.with_suffix(".tmp"), index=False, lineterminator="\n")
        unfinished.replace(self.path)

    @property
    def link(self) -> str:
        return f"[{self.path.name}]({self.path.name})"


class Tally:
    """What has been measured so far."""

    def __init__(self, study: Study) -> None:
        self.study = study
        totals = ["won", "lost", "unknown", "moves", "reshuffles", *(f"open_at_{n}" for n in LEVELS)]
        self.counts = Sheet(study, "counts", "first_deal", "deals", "budget", *totals)
        self.not_won = Sheet(study, "not-won", "deal", "verdict", "nodes", "proof", "confirmed_by")
        self.retries = Sheet(study, "retries", "deal", "minutes", "verdict", "seconds", "moves")

    def play(self, deals: range, budget: int) -> None:
        known = self.counts.get(deals.start, {})
        if (known.get("deals"), known.get("budget")) == (len(deals), budget):
            return
        rows = self.study.simulate(len(deals), start=deals.start, policy=f"solver:nodes={budget}")
        for sheet in (self.not_won, self.retries):
            for deal in [deal for deal in sheet if int(deal) in deals]:
                del sheet[deal]
        unknown = rows["end"] == "unknown"
        count = Count.of(rows)
        for deal, nodes in zip(rows["deal"][unknown], rows["nodes"][unknown], strict=True):
            self.not_won[deal] = {"deal": deal, "verdict": "unknown", "nodes": nodes}
        # Rows do not say which proof it was, so a lost deal is solved again.
        for row in self._each(rows["deal"][rows["end"] == "unwinnable"], partial(solve, nodes=budget)):
            self.not_won[row["deal"]] = row
        self.counts[deals.start] = {
            **{"first_deal": deals.start, "deals": len(deals), "budget": budget},
            **{"won": count.wins, "lost": count.lost, "unknown": count.unknown},
            **{"moves": int(rows["moves"].sum()), "reshuffles": int(rows["reshuffles_used"].sum())},
            **{f"open_at_{nodes}": (unknown | (rows["nodes"] > nodes)).sum() for nodes in LEVELS},
        }
        self._save()

    def retry(self, end: int, minutes: int) -> None:
        unknown = self.not_won.frame(end).query("verdict == 'unknown'")["deal"]
        untried = [deal for deal in unknown if self.retries.get(deal, {}).get("minutes", 0) < minutes]
        for row in self._each(untried, partial(retry, minutes=minutes)):
            self.retries[row["deal"]] = row
            self.not_won[row["deal"]] |= row
            if row["verdict"] == "won":
                del self.not_won[row["deal"]]
            self._save()

    def _each(self, deals: Iterable[int], settle: Callable[[int, int], Row]) -> Iterator[Row]:
        if listed := list(deals):
            with multiprocessing.get_context("spawn").Pool(self.study.workers) as pool:
                yield from pool.imap_unordered(partial(settle, self.study.seed), listed)

    def _save(self) -> None:
        for sheet in (self.not_won, self.retries, self.counts):  # a row of counts says that the rest is there
            sheet.save()


def solve(seed: int, deal: int, nodes: int) -> Row:
    solver = GameSolver(nodes)
    answer = solver.decide(Board.deal(deal, seed=seed))
    return checked(seed, deal, answer) | {"nodes": solver.nodes}


def retry(seed: int, deal: int, minutes: int) -> Row:
    solver = GameSolver(timeout=60 * minutes)
    answer = solver.decide(Board.deal(deal, seed=seed))
    spent = {"minutes": minutes, "seconds": round(solver.seconds), "nodes": solver.nodes}
    return spent | checked(seed, deal, answer)


def checked(seed: int, deal: int, answer: Answer) -> Row:
    """A win has been replayed already. A loss goes to the second prover."""
    if answer.verdict == "unknown":
        return {"deal": deal, "verdict": "unknown"}
    if answer.verdict == "winnable":
        return {"deal": deal, "verdict": "won", "moves": " ".join(map(str, answer.moves))}
    if (second := check(Board.deal(deal, seed=seed), CHECK_LIMIT)).win:
        raise CrescentError(f"deal {seed}:{deal} was called lost, but the second prover wins it")
    return {
        "deal": deal,
        "verdict": "unwinnable",
        "proof": name_of(answer.proof),
        "confirmed_by": second.proof,
    }


def name_of(proof: Proof | None) -> str:
    match proof:
        case None:
            return "finisher rule"
        case NoFinisher() | Immovable():
            return "stuck cards"
        case NoRoom():
            return "room test"
        case Unfinished():
            return "lone suit"
        case Exhausted():
            return "cases" if proof.by_cases else "exact search"


@study_command("winnability", __doc__)
@click.option("--deals", type=click.IntRange(min=1), default=10 * SLICE, show_default=True)
@click.option(
    "--nodes", type=click.IntRange(min=1), default=DEFAULT_NODES, show_default=True, help="For each deal."
)
@click.option(
    "--minutes",
    type=click.IntRange(min=0),
    default=5,
    show_default=True,
    help="For each deal that those nodes leave unknown.",
)
def main(study: Study, deals: int, nodes: int, minutes: int) -> None:
    tally = Tally(study)
    for start in range(0, deals, SLICE):
        tally.play(range(start, min(start + SLICE, deals)), nodes)
    tally.retry(deals, minutes)
    publish(tally, deals, nodes)


def publish(tally: Tally, deals: int, budget: int) -> None:
    study = tally.study
    totals = tally.counts.frame(deals).sum()
    not_won = tally.not_won.frame(deals).astype(object).fillna("")
    retries = tally.retries.frame(deals)
    lost, unknown = (not_won[not_won["verdict"] == verdict] for verdict in ("unwinnable", "unknown"))
    final = Count(deals, deals - len(not_won), len(lost), len(unknown))
    counts = {f"{budget:,} nodes": Count(deals, totals["won"], totals["lost"], totals["unknown"])}
    if not retries.empty:
        counts[f"Up to {counted(retries['minutes'].max(), 'minute')}"] = final
    undecided = {nodes: totals[f"open_at_{nodes}"] for nodes in LEVELS if nodes < budget}
    moves, reshuffles = (totals[name] / max(totals["won"], 1) for name in ("moves", "reshuffles"))
    twice = lost["confirmed_by"] != ""  # proved by both provers
    study.publish(
        "How many deals can be won?",
        f"**{final.rate_text}** under the default rules (95% interval {final.interval_text}). Of the first "
        f"{deals:,} deals of seed {study.seed}, the searches won {final.wins:,}, proved {final.lost:,} lost "
        f"and left {final.unknown:,} unknown.",
        undecided_chart(deals, undecided | {budget: totals["unknown"]}),
        markdown_table(
            ["For each deal", "Won", "Proved lost", "Unknown"],
            [[label, f"{n.wins:,}", f"{n.lost:,}", f"{n.unknown:,}"] for label, n in counts.items()],
        ),
        f"Unknown: {names(unknown, study.seed)}.",
        "The first row is `crescent simulate --policy solver`. Each deal that it leaves unknown then gets "
        "`crescent solve --timeout`, so the last row depends a little on the machine.",
        f"Every win was replayed. The average win has {wording.mean(moves, 0)} moves and uses "
        f"{wording.mean(reshuffles, 2)} reshuffles; `simulate` does not look for the fewest. The interval is "
        "Wilson's, with any unknown deals counted as lost for its lower end and as won for its upper end.",
        "## The losses",
        "Each loss is counted under the first of [the proofs](../docs/solver.md#the-proofs) that showed it. "
        f"[A second prover](../docs/solver.md#checking-the-losses), with `--limit {CHECK_LIMIT}`, "
        f"confirmed {twice.sum():,} of the {len(lost):,}, and won none.",
        markdown_table(
            ["Proof", "Deals", "Confirmed"],
            [
                [str(proof).capitalize(), f"{number:,}", f"{(twice & (lost['proof'] == proof)).sum():,}"]
                for proof, number in lost["proof"].value_counts().items()
            ],
        ),
        f"{tally.not_won.link} lists every deal that was not won, {tally.counts.link} has the counts for "
        f"each ten million, and {tally.retries.link} has the deals that got more time, with the moves of "
        "those that were won.",
    )


def names(rows: pd.DataFrame, seed: int) -> str:
    return ", ".join(f"`{seed}:{deal}`" if seed else f"`{deal}`" for deal in rows["deal"]) or "none"


@styled()
def undecided_chart(deals: int, undecided: dict[int, int]) -> Figure:
    figure, axes = new_chart(f"Deals still undecided, out of {deals:,}", 4)
    axes.plot(list(undecided), list(undecided.values()), marker="o", linewidth=2, clip_on=False)
    axes.set_xscale("log")
    axes.set_yscale("symlog", linthresh=1, linscale=0.3)
    axes.set(xlabel="Budget for each deal, in nodes", ylabel="Undecided deals", ylim=(0, None))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.grid()
    return figure


if __name__ == "__main__":
    main()
