"""Naming a group."""

import pytest

from crescent_cli import InputError, Rules
from crescent_cli.runs.groups import Group, find_group


def group(policy, strategy="when-stuck"):
    return Group(Rules(), policy, strategy, "1", "1")


GREEDY, NEVER, OPENING = group("greedy"), group("greedy", "never"), group("greedy", "opening:count=1")
NARROW, WIDE = group("beam:width=1,depth=2"), group("beam:width=16,depth=2")
MINE = group("my.py:Mine:move_limit=9")
GROUPS = [GREEDY, NEVER, OPENING, NARROW, WIDE, MINE, MINE]


def test_a_group_is_found_by_id_names_or_some_parameters():
    names = {NEVER.id: NEVER, "beam:width=1": NARROW, WIDE.policy: WIDE, "Mine": MINE, "my.py:Mine": MINE}
    names |= {"greedy with when-stuck": GREEDY, "greedy / opening": OPENING, "never": NEVER}
    assert {name: find_group(GROUPS, name) for name in names} == names


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("greedy", f"fits 3.*{NEVER.id}"),
        ("beam", "fits 2"),
        ("when-stuck", "fits 4"),
        ("tips", "no group.*greedy"),
    ],
)
def test_a_name_that_fits_none_or_several_lists_the_choices(name, message):
    with pytest.raises(InputError, match=message):
        find_group(GROUPS, name)
