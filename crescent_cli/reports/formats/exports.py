"""A report for programs: JSON and CSV."""

import json
from typing import Any

import pandas as pd

from crescent_cli.reports.analysis.divisions import Standings
from crescent_cli.reports.analysis.summary import Report
from crescent_cli.reports.formats.verdict import verdict

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def json_report(report: Report) -> str:
    document = {
        "groups": _records(report.groups),
        "comparisons": _records(report.comparisons),
        **_scope(report.asked),
        "verdict": verdict(report),
        "warnings": report.warnings,
        "runs": [{"path": str(run.path), "seed": run.seed, "commands": run.commands} for run in report.runs],
    }
    return json.dumps(document, indent=2, allow_nan=False) + "\n"


def _scope(asked: Standings) -> dict[str, Any]:
    bases = [division.baseline for division in asked.divisions if division.baseline]
    if asked.within:
        return {"baseline": None, "within": asked.within, "baselines": bases}
    return {"baseline": bases[0] if bases else None}


def _records(frame: pd.DataFrame) -> list[dict[Any, Any]]:
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def csv_table(frame: pd.DataFrame) -> str:
    return frame.map(inert).to_csv(index=False, lineterminator="\n")


def inert(cell: Any) -> Any:
    """A cell that no spreadsheet will run as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
