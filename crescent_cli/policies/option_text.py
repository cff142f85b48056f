"""Reads the text of `--policy` or `--reshuffle-strategy`: a name or a plug-in, and then `key=value,...`."""

import difflib
import itertools
import math
import re
from collections.abc import Mapping
from typing import NamedTuple

from crescent_cli.errors import InputError
from crescent_cli.policies.base import find_parameter, parameters_of
from crescent_cli.policies.builtin import EARLIER_VERSIONS
from crescent_cli.policies.choices import Choice
from crescent_cli.policies.parameters import Parameter, Spelling, Value, split_settings
from crescent_cli.policies.plugins.loading import SourcePlugin, file_plugin, module_plugin
from crescent_cli.policies.plugins.sources import snapshot_module
from crescent_cli.policies.registry import Origin, Role, checked_class
from crescent_cli.text import quoted

MAX_SWEEP = 1000

_FILE = re.compile(r"(?P<path>.+?\.py)(?::(?P<attribute>[^:=]*))?(?::(?P<settings>.*))?", re.I)
_MODULE = re.compile(r"(?P<module>\w+(?:\.\w+)*):\s*(?P<attribute>[\w.]+)\s*(?::(?P<settings>.*))?")


class Option(NamedTuple):
    origin: Origin
    settings: str


def read_choices(text: str, role: Role) -> list[Choice]:
    """What one option stands for: several choices if it has a sweep."""
    origin, settings = split_option(text, role)
    return _combinations(origin, settings, role)


def origin_named(text: str, role: Role) -> Origin:
    """What an option names. Finding that runs none of a plug-in's code."""
    return split_option(text, role).origin


def read_stored(origin: Origin, text: str, version: str, role: Role) -> Choice:
    """The choice that a row spells as `text`, given the origin and the version that played it."""
    settings = text.removeprefix(Spelling.parse(text).name).removeprefix(":")
    if earlier := EARLIER_VERSIONS.get((origin.name, version)):
        settings += f",{earlier.settings}"
    return _combinations(origin, settings, role)[0]


def split_option(text: str, role: Role) -> Option:
    """What an option names, and the text of its parameters."""
    text = text.strip()
    if re.search(r"[\x00-\x08\n-\x1f]", text):
        raise InputError(f"the {role.noun} {quoted(text)} has a line break or a control character in it")
    name, _, settings = (part.strip() for part in text.partition(":"))
    if builtin := role.builtin_named(name):
        return Option(builtin, settings)
    if point := role.entry_points().get(name):
        installed = SourcePlugin(name, snapshot_module(point.module, installed=True), point.attr or "")
        return Option(installed, settings)
    # A parameter's value may end in .py too, but then a colon comes before its equals sign.
    if (match := _FILE.fullmatch(text)) and not re.search(r":\w+=", match["path"]):
        class_name = (match["attribute"] or "").strip()
        return Option(file_plugin(match["path"], class_name), match["settings"] or "")
    if match := _MODULE.fullmatch(text):
        return Option(module_plugin(match["module"], match["attribute"]), match["settings"] or "")
    raise _unknown(name, role)


def _unknown(name: str, role: Role) -> InputError:
    other = role.other
    if name in other.builtins():
        return InputError(f"{name} is a {other.noun}, not a {role.noun}: give it to {other.option}")
    known = [*role.builtins(), *role.entry_points()]
    close = difflib.get_close_matches(name[:100].lower(), known, n=1)
    guess = f" Did you mean {close[0]}?" if close else ""
    return InputError(
        f"unknown {role.noun} {quoted(name)}.{guess} Choose from {', '.join(known)}, "
        "or name a plug-in as file.py:Class or package.module:Class"
    )


def _combinations(origin: Origin, settings: str, role: Role) -> list[Choice]:
    """Of the values in `key=1/2/3,other=on/off`. Other parameters keep their defaults."""
    parameters = parameters_of(checked_class(origin, role))
    given = {
        key: _sweep(parameters[key], f"{key} of {origin.name}", text)
        for key, text in given_settings(settings, parameters, origin.name).items()
    }
    sweeps = [given.get(key, [declared.default]) for key, declared in parameters.items()]
    if (count := math.prod(map(len, sweeps))) > MAX_SWEEP:
        raise InputError(f"the sweep of {origin.name} has {count:,} combinations; the limit is {MAX_SWEEP:,}")
    return [Choice(origin, dict(zip(parameters, row, strict=True))) for row in itertools.product(*sweeps)]


def _sweep(declared: Parameter, label: str, text: str) -> list[Value]:
    if declared.kind is str:  # text may hold a path, so only numbers and switches sweep
        return [declared.read(label, text)]
    if ".." in text:
        raise InputError(f"{label} is a range, which `crescent tune` searches. For a sweep, write a/b/c")
    return read_values(declared, label, text)


def read_values(declared: Parameter, label: str, text: str) -> list[Value]:
    """Those of `a/b/c`, each once."""
    return list(dict.fromkeys(declared.read(label, word.strip()) for word in text.split("/")))


def given_settings(text: str, parameters: Mapping[str, Parameter], title: str) -> dict[str, str]:
    """The text of each parameter that is given, under its declared name."""
    given: dict[str, str] = {}
    for key, values in split_settings(text):
        if values is None and parameters:
            raise InputError(
                f"{quoted(key)} in the parameters of {title} is not key=value. "
                f"Write key=1 or, for a sweep, key=1/2/3; the keys are {', '.join(parameters)}"
            )
        key = next((name for name in (key, key.replace("-", "_").lower()) if name in parameters), key)
        find_parameter(parameters, title, key)
        if key in given:
            raise InputError(f"{key} of {title} is given twice. For a sweep, write {key}=a/b")
        given[key] = values or ""
    return given
