"""What each address of the page does. Every POST is answered with the table as it then stands."""

from collections.abc import Callable
from importlib.resources import files
from typing import Any

from flask import Blueprint, abort, request

from crescent_cli.cli.playing.browser.cues import sentence
from crescent_cli.cli.playing.browser.downloads import record, save
from crescent_cli.cli.playing.browser.guide import guide
from crescent_cli.cli.playing.browser.journal import Journal
from crescent_cli.cli.playing.browser.own_board import OwnBoard
from crescent_cli.cli.playing.browser.picture import picture
from crescent_cli.cli.playing.browser.table import Table
from crescent_cli.cli.playing.game import PLAYS_BY_RULE, SOLVE_SECONDS
from crescent_cli.errors import CrescentError, InputError
from crescent_cli.game.cards import RANKS, SUITS
from crescent_cli.game.moves import PLACES, RESHUFFLE, Move, Place
from crescent_cli.reports.formats.board_page import board_page

_SCRIPTS = ("server.js", "table.js", "pointer.js", "keyboard.js", "naming.js", "dialogs.js", "page.js")
_PLACES = {str(place): place for place in PLACES}
_MOST_MOVES = 500  # in one request: more than any hint or step has
_SECONDS = "<int(min=1, max=999999):seconds>"

Reply = dict[str, Any]
Action = Callable[..., Reply | None]


class Routes:
    def __init__(self, table: Table, own_board: OwnBoard, journal: Journal, nonce: str) -> None:
        """`nonce` lets the page's script run."""
        self._table = table
        self._own_board = own_board
        self._journal = journal
        self._warning = ""
        values = {"nonce": nonce, "ranks": RANKS, "suits": SUITS, "seconds": SOLVE_SECONDS}
        page = board_page(files(__package__) / "page", _SCRIPTS, **values)
        self.blueprint = Blueprint("table", __name__)
        self.blueprint.add_url_rule("/", "page", lambda: page)
        self.blueprint.add_url_rule("/guide", "guide", guide)
        self.blueprint.add_url_rule("/table", "table", self._reply)
        moves = {rule: self._on_the_drawn_position(action) for rule, action in self._playing().items()}
        for rule, action in (moves | self._advising() | self._filing()).items():
            self.blueprint.add_url_rule(f"/{rule}", rule, self._posted(action), methods=["POST"])

    def _playing(self) -> dict[str, Action]:
        table = self._table
        return {
            "tap/<place>": lambda place: table.tap(_place(place), _height()),
            "lift/<place>": lambda place: table.lift(_place(place), _height()),
            "drop/<place>": lambda place: table.drop(_place(place)),
            "play": lambda: table.play(_moves() or abort(400)),
            "reshuffle": lambda: table.play([RESHUFFLE]),
            f"<any({', '.join(PLAYS_BY_RULE)}):name>": table.play_by_rule,
            "name": lambda: table.name_cards(_text()),
            "undo": table.undo,
            "redo": table.redo,
            "back/<int:moves>": lambda moves: table.go_back(moves, _moves()),
        }

    def _advising(self) -> dict[str, Action]:
        table = self._table
        return {
            "hint": table.hint,
            f"solve/{_SECONDS}": table.solve,
            f"why/{_SECONDS}": table.why,
            "cancel": table.cancel,
            "coach/<any(on, off):switch>": lambda switch: table.switch_coach(switch == "on"),
            "hush": table.hush,
        }

    def _filing(self) -> dict[str, Action]:
        return {
            "new": self._deal,
            "board": self._findings,
            "board/check": lambda: self._check(_text()),
            "board/copy": self._copy,
            "board/play": self._play_own_board,
            "save": lambda: {"download": save(self._table)},
            "record": lambda: {"download": record(self._table)},
        }

    def _on_the_drawn_position(self, action: Action) -> Action:
        def checked(**arguments: Any) -> Reply | None:
            if request.args.get("position", self._table.position, int) != self._table.position:
                raise InputError("the board had just changed, perhaps in another tab: try again")
            return action(**arguments)

        return checked

    def _posted(self, action: Action) -> Callable[..., Reply]:
        def carry_out(**arguments: Any) -> Reply:
            table = self._table
            with table.lock:
                extras = None
                try:
                    extras = action(**arguments)
                except CrescentError as error:
                    table.refuse(error)
                self._keep()
                return self._reply() | (extras or {})

        return carry_out

    def _reply(self) -> Reply:
        with self._table.lock:
            return picture(self._table) | {"warning": self._warning}

    def _keep(self) -> None:
        try:
            self._journal.note(self._table.game, self._own_board.unplayed)
            self._warning = ""
        except CrescentError as error:
            self._warning = f"{sentence(str(error))} Use Save or Record."

    def _deal(self) -> Reply | None:
        try:
            self._table.begin(self._table.game.another(_text().strip()))
        except InputError as error:
            return {"problem": sentence(str(error))}
        return None

    def _check(self, text: str) -> Reply:
        self._own_board.text = text
        return self._findings()

    def _copy(self) -> Reply:
        self._own_board.copy(self._table.log.seen)
        return self._findings()

    def _findings(self) -> Reply:
        return {"board": self._own_board.findings()}

    def _play_own_board(self) -> Reply:
        reply = self._check(_text())
        if reply["board"]["isWhole"]:
            self._table.begin(self._own_board.game(coached=self._table.game.coached))
        return reply


def _text() -> str:
    return request.get_data(as_text=True)


def _moves() -> list[Move]:
    words = _text().split()
    return abort(413) if len(words) > _MOST_MOVES else [Move.parse(word) for word in words]


def _place(name: str) -> Place:
    return _PLACES.get(name) or abort(404)


def _height() -> int | None:
    return request.args.get("height", type=int)
