"""Imports go one way. Those inside functions and those only for type checking count too."""

import grimp
import pytest

PACKAGE = "crescent_cli"
PACKAGES = (
    "cli",
    "tuning",
    "diagnosis",
    "reports",
    "runs",
    "advice",
    "policies",
    "solver",
    "engine",
    "books",
    "notation",
    "game",
)
LAYERS = (*PACKAGES, "wording", "arguments", "text", "background", "locks", "errors", "version")
"""Each imports only from those after it."""
BOARD_PARSE = {"importer": f"{PACKAGE}.game.board", "imported": f"{PACKAGE}.notation.boards"}


@pytest.fixture(scope="module")
def graph():
    """Every import but the one that `Board.parse` needs."""
    graph = grimp.build_graph(PACKAGE, cache_dir=None)
    assert graph.direct_import_exists(**BOARD_PARSE)
    graph.remove_import(**BOARD_PARSE)
    return graph


def test_every_package_has_its_layer(graph):
    assert graph.find_children(PACKAGE) == {f"{PACKAGE}.{name}" for name in (*LAYERS, "__main__")}


def test_no_layer_imports_from_one_above_it(graph):
    assert graph.find_illegal_dependencies_for_layers(LAYERS, containers={PACKAGE}) == set()


def test_there_is_no_circle(graph):
    circles = [
        " -> ".join([module, *way_back])
        for module in sorted(graph.modules)
        for imported in graph.find_modules_directly_imported_by(module)
        if (way_back := graph.find_shortest_chain(imported, module))
    ]
    assert circles == []
