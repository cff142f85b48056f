"""The stored formats, frozen: their columns, groups' ids and journals' bytes.

Nothing here follows the live `Rules`, `Group` or `OUTCOME`, so a change to those leaves old runs alone. A
format never changes once released. A new rule or column is a new format, used only by the runs that need it.
"""

import base64
import hashlib
import json
import struct
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from crescent_cli.game.rules import Rules

PLAYER_COLUMNS = ("policy", "reshuffle_strategy", "policy_version", "strategy_version")
COUNT_COLUMNS = {"cards_left": "int32", "moves": "int32", "reshuffles_used": "int32", "nodes": "int64"}
"""They may be null."""
BOOK_COLUMNS = {"game": "string", "seed": "int64", "deal": "int64", "start": "binary"}
"""Of the files that hold a run's chosen games. `start` has the bytes of `books.starts.START`."""

JOURNAL_CHECKSUM = struct.Struct("<I")
JOURNAL_HEADER = struct.Struct("<qI")
JOURNAL_ROW: Any = {
    "names": ["nodes", "moves", "end", "cards_left", "reshuffles_used"],
    "formats": ["<i8", "<i4", "i1", "i1", "i1"],
    "itemsize": 16,
}
"""A numpy type. -1 is null, and `end` is a place in `ENDS`, which may therefore grow only at its end."""


@dataclass(frozen=True)
class Format:
    number: int
    rule_columns: Mapping[str, tuple[str, str]]
    """For each column, its field of `Rules` and its type."""
    has_book: bool = False
    """Whether it is for chosen games."""

    @property
    def key(self) -> str:
        """The column that a group's rows ascend by."""
        return "entry" if self.has_book else "deal"

    @property
    def nullable(self) -> set[str]:
        return {*COUNT_COLUMNS, "seed", "deal"} if self.has_book else {*COUNT_COLUMNS}

    @property
    def group_columns(self) -> tuple[str, ...]:
        return (*self.rule_columns, *PLAYER_COLUMNS)

    @property
    def types(self) -> dict[str, str]:
        """Every column in order, with Arrow's name for its type."""
        rules = {column: kind for column, (_, kind) in self.rule_columns.items()}
        group = rules | dict.fromkeys(PLAYER_COLUMNS, "string")
        types = {"seed": "int64", "deal": "int64", **group, "won": "bool", "end": "string", **COUNT_COLUMNS}
        return {"game": "string", **types, "entry": "int64"} if self.has_book else types

    def rule_fields(self, rules: Rules) -> dict[str, Any]:
        """The rules that this format stores, in the order of its columns."""
        fields = self.rule_columns.values()
        return {field: (bool if kind == "bool" else int)(getattr(rules, field)) for field, kind in fields}

    def rules_in(self, columns: Mapping[str, Any]) -> Rules:
        return Rules(**{field: columns[column] for column, (field, _) in self.rule_columns.items()})


_RULES_1 = {
    "reshuffles_allowed": ("reshuffles", "int32"),
    "transfer": ("transfer", "bool"),
    "takeback": ("takeback", "bool"),
}
_RULES_2 = _RULES_1 | {"face_down": ("face_down", "bool")}
FORMATS = {1: Format(1, _RULES_1), 2: Format(2, _RULES_2), 3: Format(3, _RULES_2, has_book=True)}
NEWEST = max(FORMATS)


def format_for(*variants: Rules, has_book: bool = False) -> Format:
    """The oldest format that can hold all of these rules."""
    return next(
        stored
        for stored in FORMATS.values()
        if stored.has_book == has_book
        and all(Rules(**stored.rule_fields(rules)) == rules for rules in variants)
    )


def group_id(columns: Mapping[str, Any]) -> str:
    """The leading letter keeps spreadsheets from seeing a number."""
    digest = hashlib.sha256(json.dumps(list(columns.values())).encode()).digest()
    return "g" + base64.b32encode(digest).decode().lower()[:7]
