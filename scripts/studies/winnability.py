"""How many deals can be won? Solves each, checks each loss, retries the unknown, and writes `winnability.md`.

The figures are kept in CSV files beside the page, after each million deals and each retry. The study goes on
from those files, so delete them to measure everything again.
"""

import math
import multiprocessing
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import cycle
from typing import Any

import click
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

from crescent_cli import Board, CrescentError, InputError, wording
from crescent_cli.engine.convert import to_moves, to_position
from crescent_cli.engine.search.beam import new_meter
from crescent_cli.engine.search.wins import WinSearch
from crescent_cli.reports.charts.style import new_chart, styled
from crescent_cli.reports.tabular import markdown_table
from crescent_cli.solver.game_solver import Answer, GameSolver, confirmed
from crescent_cli.solver.limits import DEFAULT_NODES
from crescent_cli.solver.stages import WIDE_LIMITS
from crescent_cli.text import counted
from scripts.check_losses import check
from scripts.studies.counts import Count
from scripts.studies.solve_by_cases import after_seconds, by_cases
from scripts.studies.study import Study, study_command

SLICE = 1_000_000
CASES_SHARE, SOLVER_SHARE, RESTARTS_SHARE = 0.55, 0.2, 0.2
"""Of a retry's time. The rest is a margin, since each looks at the clock only now and then."""
RESTART_WIDTHS = (4, 16, 128)
RESTART_NOISES = (3, 6, 12, 25)
LEVELS = [step * 10**power for power in range(2, 7) for step in (1, 3)][:-1]
"""Budgets at which the undecided deals are counted, for the chart."""
PROOFS = {
    "NoneType": "anchor rule",
    "Unanchored": "stuck cards",
    "Immovable": "stuck cards",
    "Unfinished": "lone suit",
    "Exhausted": "exact search",
}
"""By the type of a finding's proof. The room test needs fewer reshuffles than these deals have."""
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
        self.retries = Sheet(study, "retries", "deal", "minutes", "verdict", "found_by", "seconds", "moves")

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
    return checked(seed, deal, answer, "solver") | {"nodes": solver.nodes}


def retry(seed: int, deal: int, minutes: int) -> Row:
    board = Board.deal(deal, seed=seed)
    began = time.monotonic()
    seconds = 60 * minutes
    methods: dict[str, Callable[[], Answer]] = {
        "cases": lambda: by_cases(board, after_seconds(CASES_SHARE * seconds)),
        "solver": lambda: GameSolver(timeout=SOLVER_SHARE * seconds).decide(board),
        "restarts": lambda: by_restarts(board, after_seconds(RESTARTS_SHARE * seconds)),
    }
    for method in methods:
        if (answer := methods[method]()).verdict != "unknown":
            break
    spent = {"minutes": minutes, "seconds": round(time.monotonic() - began)}  # without the second prover's
    return spent | checked(seed, deal, answer, method)


def by_restarts(board: Board, stop: Callable[[], bool]) -> Answer:
    """The solver tries a few beams that grow ever wider. This tries many narrow ones, with more noise."""
    beams = cycle([WinSearch(width, WIDE_LIMITS) for width in RESTART_WIDTHS])
    for seed, (beam, noise) in enumerate(zip(beams, cycle(RESTART_NOISES))):
        if (codes := beam.search(to_position(board), new_meter(), noise, seed)) is not None:
            return Answer("winnable", confirmed(board, to_moves(codes)))
        if stop():
            break
    return Answer("unknown", [])


def checked(seed: int, deal: int, answer: Answer, method: str) -> Row:
    """A win has been replayed already. A loss goes to the second prover."""
    if answer.verdict == "unknown":
        return {"deal": deal, "verdict": "unknown"}
    row = {"deal": deal, "found_by": method}
    if answer.verdict == "winnable":
        return row | {"verdict": "won", "moves": " ".join(map(str, answer.moves))}
    if (second := check(Board.deal(deal, seed=seed))).win:
        raise CrescentError(f"deal {seed}:{deal} was called lost, but the second prover wins it")
    proof = PROOFS[type(answer.proof).__name__] if method == "solver" else method
    return row | {"verdict": "unwinnable", "proof": proof, "confirmed_by": second.proof}


@study_command("winnability", __doc__)
@click.option("--deals", type=click.IntRange(min=1), default=10 * SLICE, show_default=True)
@click.option(
    "--nodes", type=click.IntRange(min=1), default=DEFAULT_NODES, show_default=True, help="For each deal."
)
@click.option(
    "--minutes",
    type=click.IntRange(min=0),
    default=10,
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
    not_won = tally.not_won.frame(deals).fillna("")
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
        "A deal that those nodes leave unknown is [split into cases](../docs/solver.md#cases). If that "
        "fails, the solver tries again with no limit on nodes. Last come *restarts*: many narrow beams, each "
        "with other noise.",
        f"Every win was replayed. The average win has {wording.mean(moves, 0)} moves and uses "
        f"{wording.mean(reshuffles, 2)} reshuffles; `simulate` does not look for the fewest. The interval is "
        "Wilson's, with any unknown deals counted as lost for its lower end and as won for its upper end.",
        "## The losses",
        "Each loss is counted under the first of [the proofs](../docs/solver.md#the-proofs) that showed it. "
        f"[A second prover](../docs/solver.md#checking-the-losses) confirmed {twice.sum():,} of the "
        f"{len(lost):,}, and won none. Not confirmed: {names(lost[~twice], study.seed)}.",
        markdown_table(
            ["Proof", "Deals", "Confirmed"],
            [
                [str(proof).capitalize(), f"{number:,}", f"{(twice & (lost['proof'] == proof)).sum():,}"]
                for proof, number in lost["proof"].value_counts().items()
            ],
        ),
        f"{tally.not_won.link} lists every deal that was not won, {tally.counts.link} has the counts for "
        f"each million, and {tally.retries.link} has the deals that got more time, with the moves of "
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
