"""What programs can rely on, one fact on each line. Run this with a release's Python to record it.

With the argument `fields`, it prints what the commands' JSON and CSV hold.
"""

import contextlib
import csv
import inspect
import json
import shutil
import sys
import tempfile
from pathlib import Path

import click
from click.testing import CliRunner

import crescent_cli
from crescent_cli.cli import crescent

PROTOCOLS = ("__eq__", "__hash__", "__str__", "__repr__")
DATA = Path(__file__).parent.parent / "data"
RUNS = {"up": "run_format_1", "down": "run_format_2"}
STORED = "--deals 20 --seed 1000 --reshuffles 1 --policy foundation-only"
"""Both runs have these rows, so `simulate` starts no worker."""
OUTPUTS = (
    "policies --format json",
    "show 17 --format json",
    "solve 17 --format json",
    "solve 17 --fewest-reshuffles --format json",
    "review 17 --moves - --format json",
    "review 3279 --moves - --format json",
    "deals up --format json",
    "deals up --format csv",
    "deals down --format json",
    "deals down --format csv",
    "report up --format json",
    "report up --baseline greedy --format json",
    "report up --within strategy --baseline greedy --format json",
    "report up --format csv",
    "report up --table comparisons --format csv",
    "report down --format json",
    "report down --format csv",
    f"simulate {STORED} --out up --format json",
    f"simulate {STORED} --face-down --precision 1 --out down --format json",
)
"""Recorded facts quote these, so add at the end and change none."""


def facts():
    """Worded so that an addition only adds lines, and anything that could break a caller loses one."""
    for name in crescent_cli.__all__:
        yield from name_facts(name, getattr(crescent_cli, name))
    yield from (f"a board has {name}" for name in dir(crescent_cli.Board.deal(0)) if not name.startswith("_"))
    context = click.Context(crescent)
    yield from command_facts("crescent", crescent)
    for name in crescent.list_commands(context):
        yield from command_facts(f"crescent {name}", crescent.get_command(context, name))


def name_facts(name, value):
    yield f"{name} is exported"
    if inspect.isclass(value) or inspect.isfunction(value):
        yield f"{name} is defined in {value.__module__}"
    if inspect.isclass(value):
        yield from class_facts(name, value)
    elif callable(value):
        yield from signature_facts(name, value)


def class_facts(name, cls):
    own = [base for base in cls.__mro__ if base.__module__.startswith("crescent_cli")]
    for base in cls.__mro__[1:]:
        if base in (ValueError, Exception, tuple) or base.__name__ in crescent_cli.__all__:
            yield f"{name} is a kind of {base.__name__}"
    if issubclass(cls, tuple):
        yield f"{name} unpacks to {', '.join(cls._fields)}"
    if not issubclass(cls, Exception):
        yield from signature_facts(name, cls)
    for member in sorted({member for base in own for member in vars(base)}):
        value = getattr(cls, member)
        if member in PROTOCOLS and value is not None:
            yield f"{name} has {member}"
        elif not member.startswith("_"):
            yield f"{name}.{member} is {'called' if callable(value) else 'read'}"
            if callable(value):
                yield from signature_facts(f"{name}.{member}", value)


def signature_facts(name, function):
    required = []
    for place, given in enumerate(inspect.signature(function).parameters.values()):
        if given.kind in (given.VAR_POSITIONAL, given.VAR_KEYWORD):
            yield f"{name} takes any {given.kind.description} arguments"
            continue
        if given.kind != given.KEYWORD_ONLY:
            yield f"{name} takes {given.name} in place {place}"
        if given.kind != given.POSITIONAL_ONLY:
            yield f"{name} takes {given.name} by name"
        if given.default is given.empty:
            required.append(given.name)
        else:
            yield f"{name} has {given.name}={given.default!r} by default"
    yield f"{name} requires ({', '.join(required)})"


def command_facts(name, command):
    arguments = [given for given in command.params if isinstance(given, click.Argument)]
    options = [given for given in command.params if isinstance(given, click.Option)]
    for place, argument in enumerate(arguments):
        yield f"{name} takes {'many words' if argument.nargs < 0 else 'a word'} in place {place}"
    for option in options:
        for flag in option.opts + option.secondary_opts:
            yield from (f"{name} {flag} {fact}" for fact in option_facts(option))
    required = [f"place {place}" for place, argument in enumerate(arguments) if argument.required]
    required += [option.opts[0] for option in options if option.required]
    yield f"{name} requires ({', '.join(required)})"


def option_facts(option):
    yield "takes no value" if option.is_flag or option.count else "takes a value"
    if option.multiple or option.count:
        yield "may be repeated"
    if isinstance(option.default, str | int | float) and option.default is not False:
        yield f"is {option.default} by default"
    yield from (f"may be {choice}" for choice in getattr(option.type, "choices", ()))
    if isinstance(option.type, click.IntRange | click.FloatRange):
        yield f"goes from {option.type.min} to {option.type.max}"


def field_facts():
    """A command line that this release refuses has no facts."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for name, run in RUNS.items():
            shutil.copytree(DATA / run, name)
        for line in OUTPUTS:
            done = CliRunner().invoke(crescent, line, input="reshuffle")
            if done.exit_code == 0:
                yield from (f"{line}: {fact}" for fact in output_facts(done.stdout, line.split()[-1]))


def output_facts(text, form):
    if form == "csv":
        return [f"column {place} is {name}" for place, name in enumerate(next(csv.reader(text.splitlines())))]
    try:
        values = [json.loads(text)]
    except json.JSONDecodeError:
        values = map(json.loads, text.splitlines())
    return sorted({fact for value in values for fact in json_facts(value)})


def json_facts(value, path=""):
    if isinstance(value, dict):
        for key, part in value.items():
            yield from json_facts(part, f"{path}.{key}")
    elif isinstance(value, list) and value:
        for part in value:
            yield from json_facts(part, f"{path}[]")
    else:
        yield f"{path} may be {type(value).__name__}"


if __name__ == "__main__":
    print("\n".join(field_facts() if sys.argv[1:] == ["fields"] else facts()))
