"""What `simulate` prints when it is done."""

import json
import math
import shlex
from typing import Any

from crescent_cli.notation.words import counted
from crescent_cli.reports import wording
from crescent_cli.reports.analysis.labels import Label, Labels
from crescent_cli.reports.analysis.statistics import wilson
from crescent_cli.reports.tabular import text_table
from crescent_cli.runs.groups import Group
from crescent_cli.runs.settings import Settings, changed_rules
from crescent_cli.runs.tally import Summary, Tally

_SOLVER_COLUMNS = ("Proved lost", "Unknown")


def as_json(settings: Settings, summary: Summary) -> str:
    return json.dumps(
        {
            "run": str(summary.run),
            "seed": settings.seed,
            "start": settings.deals.start,
            "deals": len(settings.deals),
            **_sources(summary),
            "seconds": round(summary.seconds, 3),
            "groups": [_fields(group, tally) for group, tally in summary.tallies.items()],
        }
    )


def as_text(settings: Settings, summary: Summary) -> str:
    deals, sources = settings.deals, _sources(summary)
    rules = " ".join(changed_rules(settings.rules)) or "default rules"
    work = [f"Played {counted(sources['played'], 'row')} in {summary.seconds:,.1f} s"]
    work += [f"{verb} {sources[verb]:,}" for verb in ("reused", "copied") if sources[verb]]
    path = wording.printable(str(summary.run))
    return "\n".join(
        [
            f"Deals {deals[0]:,} to {deals[-1]:,} of seed {settings.seed}, {rules}",
            "",
            *_table(summary),
            "",
            f"{', '.join(work)}. The run is in {path}",
            f"For more: crescent report {shlex.quote(path)}",
        ]
    )


def _sources(summary: Summary) -> dict[str, int]:
    tallies = summary.tallies.values()
    return {name: sum(getattr(tally, name) for tally in tallies) for name in ("played", "reused", "copied")}


def _fields(group: Group, tally: Tally) -> dict[str, Any]:
    low, high = wilson(tally.wins, tally.deals, tally.unknown) if tally.deals else (None, None)
    return {
        "id": group.id,
        **group.columns(),
        "deals": tally.deals,
        "wins": tally.wins,
        "unwinnable": tally.unwinnable,
        "unknown": tally.unknown,
        "win_rate": tally.wins / tally.deals if tally.deals else None,
        "ci_low": low,
        "ci_high": high,
        "mean_cards_left": tally.mean_cards_left,
        "played": tally.played,
        "reused": tally.reused,
        "copied": tally.copied,
        "skipped": sorted(tally.skipped),
    }


def _cells(group: Group, tally: Tally, label: Label) -> dict[str, str]:
    rate = interval = wording.MISSING
    if tally.deals:
        rate = wording.percent(tally.wins / tally.deals)
        interval = wording.percent_range(*wilson(tally.wins, tally.deals, tally.unknown))
    cards_left = tally.mean_cards_left
    return {
        "Policy": label.policy,
        "Strategy": wording.printable(group.reshuffle_strategy),
        "Deals": f"{tally.deals:,}",
        "Wins": f"{tally.wins:,}",
        "Proved lost": f"{tally.unwinnable:,}",
        "Unknown": f"{tally.unknown:,}",
        "Win rate": rate,
        "95% interval": interval,
        "Cards left": wording.mean(math.nan if cards_left is None else cards_left, 3),
    }


def _table(summary: Summary) -> list[str]:
    labels = Labels(list(summary.tallies))
    rows = [_cells(group, tally, labels[group.id]) for group, tally in summary.tallies.items()]
    shown = [name for name in rows[0] if name not in _SOLVER_COLUMNS or any(row[name] != "0" for row in rows)]
    return text_table([shown, *([row[name] for name in shown] for row in rows)], names=2)
