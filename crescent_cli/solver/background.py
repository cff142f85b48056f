from crescent_cli.engine.native import background

COMPILER = "unused"


def in_background(work, tick, name=""):  # noqa: ANN001, ANN201
    return background.in_background(work, tick)
