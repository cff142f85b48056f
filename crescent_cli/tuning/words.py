"""A tuning's result in each of the command's formats. Only the test's gain is reported."""

import json
from typing import Any

from crescent_cli import wording
from crescent_cli.policies.registry import POLICY, STRATEGY
from crescent_cli.reports.formats import pages
from crescent_cli.reports.pointers import Pointer
from crescent_cli.runs.labels import describe_rules
from crescent_cli.text import counted, printable, shell_word, typed
from crescent_cli.tuning.running import Tuned

TITLE = "Crescent tuning"


def verdict(tuned: Tuned) -> str:
    test = tuned.test
    if test.a == test.b:
        return "The search found nothing better than the defaults."
    size, interval = wording.points(test.gap.difference, *test.interval)
    on_deals = f"On {counted(test.gap.deals, 'deal')} that the search never saw"
    gain = f"{size} points (95% interval {interval})"
    if not test.clear:
        return f"{on_deals}, the gain over the defaults is not clear: {gain}."
    if test.gap.difference < 0:
        return f"{on_deals}, the search's winner is worse than the defaults: {gain}. Keep the defaults."
    return f"{on_deals}, the search's winner beats the defaults by {gain.removeprefix('+')}."


def fields(tuned: Tuned) -> dict[str, Any]:
    """Those of the JSON."""
    space = tuned.request.space
    test = tuned.test
    low, high = (0.0, 0.0) if test.a == test.b else test.interval
    return {
        "policy": space.option(POLICY, tuned.winner),
        "reshuffle_strategy": space.option(STRATEGY, tuned.winner),
        "gain": test.gap.difference,
        "ci_low": low,
        "ci_high": high,
        "deals": test.gap.deals,
        "clear": test.clear,
        "verdict": verdict(tuned),
        "run": str(tuned.request.folder),
    }


def written(tuned: Tuned, form: str, *, width: int | None = None, framed: bool = False) -> str:
    if form == "json":
        return json.dumps(fields(tuned), indent=2) + "\n"
    if form == "text":
        return pages.text_page(_page(tuned), width)
    from crescent_cli.tuning.charts import charts  # matplotlib is slow to import

    return pages.html_page(_page(tuned), charts(tuned), framed=framed)


def _page(tuned: Tuned) -> pages.Page:
    space, _, seed, folder, *_ = tuned.request
    games = sum(score.games for score in tuned.scores.values())
    facts = {
        "Run": printable(str(folder)),
        "Seed": str(seed),
        "Rules": describe_rules(space.rules),
        "Search": f"{counted(len(tuned.scores), 'candidate')} in {counted(games, 'game')}",
    }
    options = [
        f"{role.option} {shell_word(text)}"
        for role in (POLICY, STRATEGY)
        if (text := space.option(role, tuned.winner)) != role.default(space.rules)
    ]
    paragraphs: list[str | Pointer] = [
        verdict(tuned),
        Pointer("To play the winner", " ".join(options)),
        Pointer("For the test in full", f"crescent report {typed(folder)}"),
    ]
    return pages.Page(TITLE, facts, [], [], paragraphs)
