"""From a name to a class: the built-in players, those of installed packages, and other plug-ins."""

import difflib
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from crescent_cli.errors import InputError
from crescent_cli.game.rules import Rules
from crescent_cli.policies.base import Configurable, Policy, ReshuffleStrategy
from crescent_cli.policies.builtin import BUILTIN_POLICIES, EARLIER_SOLVERS
from crescent_cli.policies.plugins.loading import Plugin, SourcePlugin, file_plugin, module_plugin
from crescent_cli.policies.plugins.sources import snapshot_module
from crescent_cli.policies.strategies import BUILTIN_STRATEGIES
from crescent_cli.text import quoted

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

Origin = type[Configurable] | Plugin
"""Where a class comes from: a built-in one stands for itself."""

_FILE = re.compile(r"(?P<path>.+?\.py)(?::(?P<attribute>[^:=]*))?(?::(?P<settings>.*))?", re.I)
_MODULE = re.compile(r"(?P<module>\w+(?:\.\w+)*):\s*(?P<attribute>[\w.]+)\s*(?::(?P<settings>.*))?")


@dataclass(frozen=True)
class Role:
    """What differs between naming a policy and naming a reshuffle strategy."""

    noun: str
    base: type[Configurable]
    method: str
    option: str
    defaults: tuple[str, str]  # face up, and face down
    entry_point_group: str

    def default(self, rules: Rules) -> str:
        return self.defaults[rules.face_down]

    def builtins(self) -> dict[str, type[Configurable]]:
        """The built-in classes by name."""
        classes = BUILTIN_POLICIES if self.base is Policy else BUILTIN_STRATEGIES
        return {cls.name: cls for cls in classes}

    def builtin_named(self, text: str) -> type[Configurable] | None:
        """The built-in class that an option's text names, if it names one."""
        return self.builtins().get(text.partition(":")[0].strip().lower().replace("_", "-"))

    def entry_points(self) -> dict[str, "EntryPoint"]:
        """What installed packages offer, by name. They cannot replace a built-in."""
        from importlib.metadata import entry_points

        points = sorted(entry_points(group=self.entry_point_group), key=lambda point: point.name)
        return {point.name: point for point in points if point.name not in self.builtins()}


POLICY = Role("policy", Policy, "choose", "--policy", ("expert", "sampler"), "crescent_cli.policies")
STRATEGY = Role(
    "reshuffle strategy",
    ReshuffleStrategy,
    "should_reshuffle",
    "--reshuffle-strategy",
    ("when-stuck", "when-stuck"),
    "crescent_cli.strategies",
)


def resolve(text: str, role: Role) -> tuple[Origin, str]:
    """Splits option text into what it names and its `key=value,...` part. Runs no plug-in code."""
    text = text.strip()
    if re.search(r"[\x00-\x08\n-\x1f]", text):
        raise InputError(f"the {role.noun} {quoted(text)} has a line break or a control character in it")
    name, _, settings = (part.strip() for part in text.partition(":"))
    if builtin := role.builtin_named(name):
        return builtin, settings
    if point := role.entry_points().get(name):
        return SourcePlugin(name, snapshot_module(point.module, installed=True), point.attr or ""), settings
    # A parameter's value may end in .py too, but then a colon comes before its equals sign.
    if (match := _FILE.fullmatch(text)) and not re.search(r":\w+=", match["path"]):
        return file_plugin(match["path"], (match["attribute"] or "").strip()), match["settings"] or ""
    if match := _MODULE.fullmatch(text):
        return module_plugin(match["module"], match["attribute"]), match["settings"] or ""
    raise _unknown(name, role)


def _unknown(name: str, role: Role) -> InputError:
    other = _other(role)
    if name in other.builtins():
        return InputError(f"{name} is a {other.noun}, not a {role.noun}: give it to {other.option}")
    known = [*role.builtins(), *role.entry_points()]
    close = difflib.get_close_matches(name[:100].lower(), known, n=1)
    guess = f" Did you mean {close[0]}?" if close else ""
    return InputError(
        f"unknown {role.noun} {quoted(name)}.{guess} Choose from {', '.join(known)}, "
        "or name a plug-in as file.py:Class or package.module:Class"
    )


def load(origin: Origin, role: Role) -> Any:
    """The class behind an origin, checked to be able to play its role."""
    cls = origin if isinstance(origin, type) else origin.load()
    other = _other(role)
    if cls in (*role.builtins().values(), *EARLIER_SOLVERS):
        return cls
    if isinstance(cls, type) and issubclass(cls, role.base):
        if getattr(cls, role.method) is getattr(role.base, role.method):
            raise InputError(f"{origin.name} has no method {role.method}: a {role.noun} must define it")
        return cls
    if cls in other.builtins().values() or (isinstance(cls, type) and issubclass(cls, other.base)):
        raise InputError(f"{origin.name} is a {other.noun}, not a {role.noun}: give it to {other.option}")
    raise InputError(f"{origin.name} is not a {role.noun}: subclass crescent_cli.{role.base.__name__}")


def _other(role: Role) -> Role:
    return STRATEGY if role is POLICY else POLICY
