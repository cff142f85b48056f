"""The replay page, in a real browser."""

import pytest
from positions import known_win

from crescent_cli import RESHUFFLE, Board
from crescent_cli.game.moves import FOUNDATIONS, PILE_NUMBERS
from crescent_cli.notation.games import load_game
from crescent_cli.reports.replay.page import replay_page

GAME, WIN = known_win()
MARKUP = '</script><img src=x onerror="alert(1)"> & {{ 1 }}'
SHOWN_CARDS = """() => Object.fromEntries([...document.querySelectorAll(".place")].map(
    (place) => [place.dataset.place, [...place.querySelectorAll(".card")].map((card) => card.dataset.card)]
))"""


@pytest.fixture
def page(browser_page, tmp_path):
    """Afterwards, checks that the page asked for nothing else and raised no error."""
    path = tmp_path / "replay.html"
    games = [(GAME, load_game(GAME), WIN, "A win"), (MARKUP, Board.deal(17), [], MARKUP)]
    path.write_text(replay_page(games), encoding="utf-8")
    requests, errors = [], []
    browser_page.on("request", lambda request: requests.append(request.url))
    browser_page.on("pageerror", lambda error: errors.append(error))
    browser_page.goto(path.as_uri())
    yield browser_page
    assert (requests, errors) == ([path.as_uri()], [])


def cards_of(board):
    piles = {str(number): list(map(str, board.pile(number))) for number in PILE_NUMBERS}
    return piles | {name: [str(board.top(name))] for name in FOUNDATIONS}


def assert_at_move(page, played):
    board = load_game(GAME)
    for move in WIN[:played]:
        board.play(move)
    assert page.evaluate(SHOWN_CARDS) == cards_of(board)
    assert page.inner_text("#move").startswith(f"Move {played} of {len(WIN)}" if played else "Start")


def test_keys_and_buttons_step_forward_and_back_and_mark_the_moved_card(page):
    assert_at_move(page, 0)
    assert page.locator(".moved").count() == 0
    for key, played in [
        ("ArrowLeft", 0),
        ("ArrowRight", 1),
        ("PageDown", 11),
        ("End", len(WIN)),
        ("Home", 0),
    ]:
        page.keyboard.press(key)
        assert_at_move(page, played)
    for button, played in [("End", len(WIN)), ("Back", len(WIN) - 1), ("Start", 0), ("Forward", 1)]:
        page.get_by_role("button", name=button).click()
        assert_at_move(page, played)

    moved = page.locator(f'[data-place="{WIN[0].target}"] .card:last-child')
    assert page.locator(".moved").all_inner_texts() == [moved.inner_text()]
    colour = "card => getComputedStyle(card).backgroundColor"
    assert moved.evaluate(colour) != page.locator(".card:not(.moved)").first.evaluate(colour)

    reshuffled = WIN.index(RESHUFFLE) + 1
    page.locator("#moves li").nth(reshuffled - 1).click()
    assert_at_move(page, reshuffled)
    assert "2 reshuffles left" in page.inner_text("#left")
    page.keyboard.press("ArrowLeft")
    assert_at_move(page, reshuffled - 1)

    page.locator("#slider").fill(str(len(WIN) - 1))
    page.get_by_role("button", name="Play").click()
    page.wait_for_selector("#left:has-text('Won')")
    assert_at_move(page, len(WIN))


def test_games_can_be_switched_and_their_names_stay_text(page):
    page.keyboard.press("End")
    page.select_option("#game", index=1)
    assert page.evaluate(SHOWN_CARDS) == cards_of(Board.deal(17))
    assert page.inner_text("#title") == page.inner_text("#note") == MARKUP
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
