"""`crescent tune`."""

import sys
from pathlib import Path
from typing import Any

import click

from crescent_cli.cli import options
from crescent_cli.cli.options import COUNT, PATH
from crescent_cli.cli.output import saying_how_to_go_on, width_of
from crescent_cli.errors import InputError
from crescent_cli.game.rules import Rules, StatedRules
from crescent_cli.tuning import BUDGET


@click.command("tune", short_help="Search a player's parameters, and test the best.")
@options.players_options("The policy, with any ranges.", "When to reshuffle, with any ranges.")
@click.option("--deals", type=COUNT, default=BUDGET, show_default=True, help="Games for the whole search.")
@click.option("--seed", type=COUNT, default=0, show_default=True, help="Which series of deals.")
@options.rules_option
@click.option(
    "--out",
    type=PATH,
    metavar="RUN",
    help="The folder for the search and its test.  [default: under results/runs]",
)
@options.workers_option
@options.scheduler_option
@options.format_option("json", "html")
@options.verbose_option
def command(
    policies: tuple[str, ...],
    strategies: tuple[str, ...],
    rules: StatedRules,
    form: str,
    verbose: int,
    **given: Any,
) -> None:
    """Search the ranges in a policy's or a strategy's parameters, and test the winner on fresh deals.

    a..b is a range of whole or real numbers, and a/b is a choice. The test is against the defaults, on deals
    that the search never saw, and only its gain is reported. The same command resumes after an interruption.

    \b
    Examples:
      crescent tune --policy "weighted:anchor=0..100,movable=0..5" --out tuned
      crescent tune --reshuffle-strategy timing.py:Patient:turns=2..64
      crescent tune --policy tips:anchor=on/off,bounce=on/off --format html > tuned.html
    """
    if len(policies) > 1 or len(strategies) > 1:
        raise InputError(
            "tune takes one policy and one strategy. To compare several, use `crescent simulate`"
        )
    _refuse_a_file(given["out"])
    from crescent_cli.runs import logs
    from crescent_cli.tuning.running import make_request, tune
    from crescent_cli.tuning.words import written

    policy, strategy = (texts[0] if texts else None for texts in (policies, strategies))
    request = make_request(policy, strategy, rules=Rules(**rules), **given)
    with saying_how_to_go_on(), logs.logging_to(verbose, None):
        tuned = tune(request)
    sys.stdout.write(written(tuned, form, width=width_of(sys.stdout)))


def _refuse_a_file(out: Path | None) -> None:
    if out and out.suffix.lower() in (".html", ".htm", ".json") and not out.is_dir():
        raise InputError(f"--out is the run's folder. To write {out}, add --format, and end with > {out}")
