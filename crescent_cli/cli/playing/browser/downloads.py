"""Save and Record: the files that the page is given to download."""

from typing import TypedDict

from crescent_cli.cli.playing.browser.cues import Cue
from crescent_cli.cli.playing.browser.keeping import file_name, write_game
from crescent_cli.cli.playing.browser.table import Table
from crescent_cli.notation.boards import format_board


class Download(TypedDict):
    name: str
    text: str


def save(table: Table) -> Download:
    """Sealed cards are easily read, so a game that has any is kept whole on the server's side alone."""
    game = table.game
    text = str(game.log.seen)
    if text == format_board(game.log.board):
        game.mark_saved()
        table.tell("Saved the board. Give that file to crescent play to resume.")
    else:
        saved = "Saved the board, with ?? for each unseen card."
        resuming = f"The whole game is in the folder that you started in. Resume it with: {write_game(game)}"
        table.say(Cue([saved, resuming], tone="explaining"))
    return Download(name=file_name(game, "board"), text=f"{text}\n")


def record(table: Table) -> Download:
    game = table.game
    name = file_name(game, "moves")
    if game.mark_recorded():
        resuming = f"To resume, play {game.deal or 'the same board'} with --moves {name}"
    else:
        resuming = "They need the board that you began with, so use Save to keep the game."
    table.tell(f"Recorded the moves. {resuming}")
    return Download(name=name, text=f"{game.record}\n")
