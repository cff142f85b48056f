"""These have moved to `options`."""

from crescent_cli.cli.options import GAME, GAME_HELP, moves_option, refuse_two_readers, top_first_option

__all__ = ["GAME", "GAME_HELP", "moves_option", "refuse_two_readers", "top_first_option"]
