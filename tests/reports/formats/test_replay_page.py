"""The replay page, in a real browser."""

from dataclasses import replace

import pytest
from positions import known_win, layout
from scipy.special import expit
from support import SHOWN_CARDS, cards_of

from crescent_cli import RESHUFFLE, Board, Move, Rules, score
from crescent_cli.game.moves import PILE_NUMBERS
from crescent_cli.game.placed import placed_piles
from crescent_cli.notation.inputs import load_game
from crescent_cli.reports.formats.replay_page import ShownGame, replay_page, review_page
from crescent_cli.solver.review import Review, explain
from crescent_cli.solver.solve import Solution

pytestmark = pytest.mark.slow

GAME, WIN = known_win()
MARKUP = '</script><img src=x onerror="alert(1)"> & {{ 1 }}'
PHONES = [(375, 553), (844, 340)]
LONG = " ".join(["clubs cannot finish now"] * 18)  # as long as a reason gets
# Presses Forward to the end. In view means wholly inside the window, not covered, and with no text cut off.
EVERY_MOVE = """(total) => Array.from({length: total}, () => {
    const all = (selector) => [...document.querySelectorAll(selector)];
    const marked = (selector) => all(selector).map((at) => [at.parentNode.dataset.place, at.dataset.card]);
    const inView = (node) => {
        const box = node.getBoundingClientRect();
        return box.top >= 0 && box.left >= 0 && box.bottom <= innerHeight && box.right <= innerWidth
            && node.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2))
            && node.scrollHeight <= node.clientHeight + 1 && node.scrollWidth <= node.clientWidth + 1;
    };
    const state = {
        next: marked(".next"), target: marked(".target"), words: document.getElementById("move").textContent,
        unseen: all(".next, .target, .in-move h2, #cue, #controls button")
            .filter((node) => !inView(node)).map((node) => node.outerHTML),
        squeezed: all("#piles .card:first-of-type")
            .filter((card) => card.clientHeight < parseInt(getComputedStyle(card).fontSize)).length,
        // On a screen with room for every pile, those hold still too.
        layout: all(`#board, #piles, #forward${innerHeight >= 800 ? ", #place-1 h2, #place-16 h2" : ""}`)
            .map((node) => JSON.stringify(node.getBoundingClientRect())).join(),
    };
    document.getElementById("forward").click();
    return state;
})"""
LOWEST_BUTTON = """Math.min(...[...document.querySelectorAll("button, select, input")]
    .map((node) => node.offsetHeight).filter(Boolean))"""
SMALLEST_TEXT = """Math.min(...[...document.querySelectorAll("main *, aside *")].map(
    (node) => parseFloat(getComputedStyle(node).fontSize)))"""


@pytest.fixture
def visit(browser_page, tmp_path):
    """Opens a page's HTML. Afterwards, checks that it asked for nothing else and raised no error."""
    path, requests, errors = tmp_path / "page.html", set(), []
    browser_page.on("request", lambda request: requests.add(request.url))
    browser_page.on("pageerror", lambda error: errors.append(error))

    def open_page(html, size=(1280, 800)):
        path.write_text(html, encoding="utf-8")
        browser_page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
        browser_page.goto(path.as_uri())
        return browser_page

    yield open_page
    assert (requests - {"about:blank"}, errors) == ({path.as_uri()}, [])


@pytest.fixture(scope="module")
def three_games():
    return replay_page(
        [
            ShownGame(GAME, load_game(GAME), WIN, "A win"),
            ShownGame(MARKUP, Board.deal(17, rules=Rules(takeback=False)), [], MARKUP),
            ShownGame("Cut short", load_game(GAME), WIN[:30], "The policy gave up."),
        ]
    )


@pytest.fixture
def page(visit, three_games):
    return visit(three_games)


def after(moves, **rules):
    board = load_game(GAME, **rules)
    for move in moves:
        board.play(move)
    return board


def assert_at_move(page, played):
    assert page.evaluate(SHOWN_CARDS) == cards_of(after(WIN[:played]))
    assert page.input_value("#slider") == str(played)
    assert page.inner_text("#count").startswith(f"Move {played + 1} of" if played < len(WIN) else "Won")


def spoken(board, place):
    card = board.top(place)
    name = str(card)[0].replace("T", "10") + dict(zip("CDHS", "♣♦♥♠", strict=True))[card.suit]
    return name, f"pile {place}" if place in PILE_NUMBERS else f"the {place[:-1]} foundation"


def assert_every_move_can_be_followed(evaluate, board, moves):
    states = evaluate(EVERY_MOVE, len(moves))
    assert len({state["layout"] for state in states}) == 1
    for move, state in zip(moves, states, strict=True):
        words = state["words"].replace("\ufe0e", "").replace("\xa0", " ")
        if move == RESHUFFLE:
            bottoms = [[str(number), str(pile[0])] for number, pile in enumerate(board.piles, 1) if pile[1:]]
            assert (state["next"], state["target"]) == (bottoms, [])
            assert "bottom card to the top" in words
        else:
            assert [state["next"], state["target"]] == [[[str(at), str(board.top(at))]] for at in move]
            (card, source), (top, target) = (spoken(board, place) for place in move)
            assert words.endswith(f" {card} from {source} onto {top} on {target}.")
        assert (state["unseen"], state["squeezed"]) == ([], 0)
        board.play(move)


@pytest.mark.parametrize("size", [(1280, 800), (1366, 650), (390, 720), (320, 568)], ids=str)
def test_the_next_card_its_target_and_the_buttons_are_in_view_at_every_move(visit, three_games, size):
    page = visit(three_games, size)
    assert_every_move_can_be_followed(page.evaluate, load_game(GAME), WIN)
    assert page.inner_text("#count") == "Won"
    assert page.evaluate(SMALLEST_TEXT) >= 12
    assert page.evaluate("document.documentElement.scrollWidth") == size[0]


@pytest.mark.parametrize("size", [(1366, 650), *PHONES], ids=str)
def test_a_tall_pile_scrolls_to_its_move_and_shows_that_it_is_cut_off(visit, size):
    board, moves = layout("7H", "9H 8H", up="6S"), [Move(1, 2), Move(16, "upS")]
    page = visit(replay_page([ShownGame("Tall", board, moves, "")]), size)

    def cut_off():
        return [page.locator(part).count() for part in ("#place-16.cut", "#piles.more")]

    assert cut_off() == [0, 1]
    assert_every_move_can_be_followed(page.evaluate, board, moves)
    page.keyboard.press("ArrowLeft")
    assert cut_off() == [1, 0]
    if size[0] > size[1]:  # one row of piles, whose top cards must not scroll away
        heading, card = (
            page.locator(f"#place-2 {part}").bounding_box() for part in ("h2", ".card:last-child")
        )
        assert card["y"] >= heading["y"] + heading["height"] - 1


def test_the_longest_instruction_fits_at_any_width(visit):
    board, moves = layout(up="9D", down="TD"), [Move("downD", "upD")]
    page = visit(replay_page([ShownGame("", board, moves, "")]))
    for size in [
        (320, 568),
        (360, 640),
        (430, 900),
        (500, 800),
        (639, 400),
        (640, 360),
        (1056, 600),
        (1920, 1080),
    ]:
        page.set_viewport_size({"width": size[0], "height": size[1]})
        page.keyboard.press("Home")
        assert_every_move_can_be_followed(page.evaluate, board.copy(), moves)


def test_a_face_down_game_shows_what_its_player_had_seen(visit):
    board = load_game(GAME, face_down=True)
    page = visit(replay_page([ShownGame(GAME, board, WIN, "")]))
    turning = WIN.index(RESHUFFLE)
    for played in (0, 1, turning + 1, turning, 100):
        page.locator("#slider").fill(str(played))
        assert page.evaluate(SHOWN_CARDS) == cards_of(after(WIN[:played], face_down=True).view())
    page.get_by_role("button", name="Show unseen").click()
    assert page.evaluate(SHOWN_CARDS) == cards_of(after(WIN[:100]))
    assert page.locator(".unseen").count() == sum(after(WIN[:100], face_down=True).unseen) > 0


def test_keys_and_buttons_step_forward_and_back(page):
    assert_at_move(page, 0)
    for key, played in [
        ("ArrowLeft", 0),
        ("ArrowRight", 1),
        ("PageDown", 11),
        ("End", len(WIN)),
        ("Home", 0),
    ]:
        page.keyboard.press(key)
        assert_at_move(page, played)
    for button, played in [("End", len(WIN)), ("Start", 0), ("Forward", 1), ("Forward", 2), ("Back", 1)]:
        page.get_by_role("button", name=button).click()
        assert_at_move(page, played)
    assert page.get_attribute(".place:has(.next)", "data-place") == str(WIN[1].source)

    page.locator("#slider").fill(str(WIN.index(RESHUFFLE) + 1))
    assert "2 reshuffles left" in page.inner_text("#left")


def test_space_plays_whatever_was_clicked_last_and_at_the_chosen_speed(chromium, three_games, tmp_path):
    (tmp_path / "page.html").write_text(three_games, encoding="utf-8")
    page = chromium.new_page()  # in a window of its own, since a clock is the whole window's
    page.goto((tmp_path / "page.html").as_uri())
    page.clock.install(time=0)
    page.clock.pause_at(60)
    page.click("#forward")
    page.keyboard.press("Space")
    page.clock.run_for(3000)
    assert_at_move(page, 4)
    page.select_option("#speed", "4")
    page.focus("#speed")
    page.clock.run_for(8000)
    assert_at_move(page, 6)
    page.keyboard.press("Space")
    page.clock.run_for(8000)
    assert_at_move(page, 6)

    page.locator("#slider").fill(str(len(WIN) - 1))
    page.click("#autoplay")
    page.clock.run_for(8000)
    assert_at_move(page, len(WIN))
    assert page.inner_text("#autoplay") == "Play"


def test_a_double_click_in_the_list_stays_on_its_move(page):
    page.locator("#moves li").nth(25).dblclick()
    assert_at_move(page, 25)


def test_the_address_keeps_the_game_and_the_move(page):
    page.keyboard.press("PageDown")
    page.select_option("#game", index=2)
    page.keyboard.press("ArrowRight")
    assert page.url.endswith("#game=3&move=2")
    for leave_and_return in (page.reload, lambda: (page.goto("about:blank"), page.go_back())):
        leave_and_return()
        assert_at_move(page, 1)
        assert page.input_value("#game") == page.inner_text("#title") == "Cut short"
    page.go_back()
    page.wait_for_selector(f"#title:text-is('{GAME}')")
    assert_at_move(page, 10)
    assert page.input_value("#game") == GAME

    page.evaluate("for (let i = 0; i < 300; i++) document.getElementById('forward').click()")
    page.wait_for_url("**#game=1&move=311")
    page.goto(page.url.partition("#")[0] + "#game=9&move=x&line=better")
    page.wait_for_selector("#count:has-text('Move 1 of')")


def test_a_game_that_is_not_won_says_so_and_names_stay_text(page):
    page.select_option("#game", index=2)
    page.keyboard.press("End")
    assert (page.inner_text("#count"), page.inner_text("#move")) == ("Lost", "The policy gave up.")

    page.select_option("#game", index=1)
    assert page.evaluate(SHOWN_CARDS) == cards_of(Board.deal(17))
    assert page.inner_text("#title") == page.inner_text("#move") == MARKUP
    assert page.inner_text("#note") == "Rules: no take-back."
    assert page.locator("button:visible, #slider:visible, #moves:visible").count() == 0
    page.set_viewport_size({"width": 320, "height": 568})
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_paper_gets_the_first_position_and_every_move(page):
    page.keyboard.press("PageDown")
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.evaluate(SHOWN_CARDS) == cards_of(load_game(GAME))
    assert page.locator("#moves li:visible").count() == len(WIN) + 1
    assert page.eval_on_selector("#moves", "list => list.scrollHeight <= list.clientHeight")
    assert page.eval_on_selector("#moves", "list => list.scrollWidth <= list.clientWidth")
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert_at_move(page, 10)


def test_forced_colours_keep_the_marks(page):
    page.emulate_media(forced_colors="active")

    def style(selector, name):
        return page.eval_on_selector(selector, f"node => getComputedStyle(node).{name}")

    assert [style(mark, "outlineStyle") for mark in (".next", ".target")] == ["solid", "dashed"]
    for marked, plain in [(".next", ".card:not(.next)"), ("[aria-current]", "#moves")]:
        assert style(marked, "backgroundColor") not in (style(plain, "backgroundColor"), "rgba(0, 0, 0, 0)")


def review_of(played, last_winnable, first_lost, moves=()):
    return Review(load_game(GAME), tuple(played), last_winnable, first_lost, "nothing can move", list(moves))


@pytest.mark.parametrize("size", [(1366, 650), (390, 720)], ids=str)
def test_a_review_opens_at_the_losing_move_with_the_better_line_a_click_away(visit, size):
    turn = len(WIN) - 40
    played = [*WIN[:turn], next(move for move in after(WIN[:turn]).legal_moves if move != WIN[turn])]
    page = visit(review_page(MARKUP, review_of(played, turn, turn + 1, WIN[turn:])), size)
    assert page.inner_text("#count") == f"Move {turn + 1} loses"
    assert "This move loses the game" in page.inner_text("#moves [aria-current]")

    graph, bar = (page.locator(part).bounding_box() for part in ("#graph", "#graph .losing"))
    assert graph["y"] + graph["height"] < size[1]
    assert bar["x"] - graph["x"] == pytest.approx(graph["width"] * turn / len(WIN), abs=1)
    drawn = [1 - float(point.split(",")[1]) for point in page.get_attribute(".played", "points").split()]
    assert drawn[turn + 1 :] == [0]
    for number in (0, 30, turn):
        assert drawn[number] == pytest.approx(expit(score(after(played[:number]))), abs=1e-4)
    assert_every_move_can_be_followed(page.evaluate, after(WIN[:turn]), played[turn:])
    assert (page.inner_text("#count"), page.inner_text("#review p")) == ("Lost", "Proved lost")

    page.get_by_role("button", name="Better line").click()
    page.reload()
    assert_every_move_can_be_followed(page.evaluate, after(WIN[:turn]), WIN[turn:])
    assert (page.inner_text("#count"), page.inner_text("#chance")) == ("Won", "Engine's chance: 100%")
    page.get_by_role("button", name="As played").click()
    assert page.inner_text("#count") == f"Move {turn + 1} loses"
    page.mouse.click(graph["x"] + graph["width"] / 2, graph["y"] + 5)
    assert int(page.input_value("#slider")) == pytest.approx(len(WIN) / 2, abs=2)


def test_a_review_claims_no_more_than_the_solver_found(visit):
    for review, result, shades, buttons in [
        (review_of(WIN, len(WIN), None), "Won", [], []),
        (review_of(WIN[:50], 50, None, WIN[50:]), "Still winnable", [], ["Better line"]),
        (
            review_of(WIN[:50], 20, 30, WIN[20:]),
            "Lost",
            ["undecided", "lost"],
            ["Last known win", "Better line"],
        ),
        (review_of(WIN[:50], None, None), "Undecided", ["undecided"], []),
        (review_of(WIN[:50], None, 0), "Lost", ["lost"], []),
    ]:
        page = visit(review_page(GAME, review))
        page.keyboard.press("End")
        assert page.inner_text("#count") == result
        assert [part.get_attribute("class") for part in page.locator("#graph > div").all()] == [
            *shades,
            "cursor",
        ]
        assert page.locator("#review button:visible").all_inner_texts() == buttons
        assert page.locator(".losing").count() == 0


def test_each_position_and_move_of_a_review_says_what_is_proved_of_it(visit):
    for last_winnable, first_lost, positions, suspects, label in [
        (1, 4, "WWUULLL", [2, 3, 4], "One of moves 2 to 4 loses the game"),
        (None, 2, "UULLLLL", [1, 2], "One of moves 1 to 2 may lose the game"),
        (5, None, "WWWWWWU", [6], "This move may lose the game"),
    ]:
        better = [] if last_winnable is None else WIN[last_winnable:8]
        page = visit(review_page(GAME, review_of(WIN[:6], last_winnable, first_lost, better)))
        states = page.evaluate("""() => [...document.querySelectorAll("#moves li")].map((item) => {
            item.click();
            const texts = ["count", "proved", "chance"].map((id) => document.getElementById(id).textContent);
            return [getComputedStyle(item).borderLeftStyle, ...texts];
        })""")
        for number, (letter, (bar, cue, proved, chance)) in enumerate(zip(positions, states, strict=True), 1):
            assert proved == {"W": "Proved winnable", "U": "Undecided", "L": "Proved lost"}[letter]
            assert bool(chance) == (letter != "L")
            assert (bar == "dashed") == (cue == f"Move {number} is suspect") == (number in suspects)
        assert page.locator("#moves strong.suspect").all_inner_texts() == [label]
        if better:
            page.click("#switch")
            page.keyboard.press("ArrowRight")
            assert (page.inner_text("#proved"), page.locator(".suspect").count()) == ("Proved winnable", 0)


def on_screen(page, selector):
    return page.eval_on_selector(
        selector,
        """(node) => node.getBoundingClientRect().top >= 0
            && node.getBoundingClientRect().bottom < innerHeight + 1
            && node.scrollHeight <= node.clientHeight + 1 && node.scrollWidth <= node.clientWidth + 1""",
    )


@pytest.mark.parametrize("size", PHONES, ids=str)
def test_a_phone_s_first_screen_has_the_title_the_finding_and_the_whole_deal(visit, size):
    title, start = f"Game {GAME}, played by weighted:a=1,b=2 / never", load_game(GAME)
    named = (placed_piles(start)[0][0],)
    review = replace(review_of(WIN[:9], 0, 1, WIN[:3]), reason=LONG + MARKUP, named=named)
    page = visit(review_page(title, review), size)
    assert all(on_screen(page, part) for part in ("#title", "#verdict", "#piles", "#legend", "#forward"))
    shown = [page.inner_text("#verdict"), *page.locator("#note p").all_inner_texts()]
    assert shown == page.evaluate("(texts) => texts.map(withSymbols)", explain(review))
    assert not on_screen(page, "#note") and page.locator("#graph").is_visible()
    assert page.evaluate(LOWEST_BUTTON) >= 44

    page = visit(replay_page([ShownGame(title, start, [], LONG, named)]), size)
    assert on_screen(page, "#cue") and page.inner_text("#move") == LONG


@pytest.mark.parametrize("size", PHONES, ids=str)
def test_why_shows_the_reason_together_with_the_cards_that_it_names(visit, size):
    named = (placed_piles(after(WIN[:3]))[12][0],)
    review = replace(review_of(WIN[:9], 2, 3, WIN[2:8]), reason=LONG, named=named)
    page = visit(review_page(GAME, review), size)
    page.click("#switch")
    page.click("#why")
    assert all(on_screen(page, part) for part in ("#note p", ".card.named", "#piles", "#foundations"))
    assert page.evaluate(SHOWN_CARDS) == cards_of(after(WIN[:3]))
    page.click("#why")
    assert on_screen(page, "#forward") and not on_screen(page, "#note")


@pytest.mark.parametrize("sizes", [PHONES, PHONES[::-1]], ids=str)
def test_turning_a_phone_keeps_the_move_in_view(visit, sizes):
    board, moves = layout(up="6S"), [Move(16, "upS")]
    page = visit(replay_page([ShownGame("Tall", board, moves, "")]), sizes[0])
    page.evaluate("scrollTo(0, 60)")
    page.set_viewport_size({"width": sizes[1][0], "height": sizes[1][1]})
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    assert_every_move_can_be_followed(page.evaluate, board, moves)


@pytest.mark.parametrize("size", PHONES, ids=str)
def test_a_long_ending_is_not_cut(visit, size):
    page = visit(replay_page([ShownGame(GAME, load_game(GAME), WIN[:3], LONG[:200])] * 2), size)
    page.keyboard.press("End")
    assert all(on_screen(page, part) for part in ("#cue", "#move", "#forward"))
    assert page.evaluate(LOWEST_BUTTON) >= 44


def named_cards(page):
    """Each marked card's name, pile and height. A mark is a shape as well as a colour."""
    marks = page.eval_on_selector_all(
        ".card.named",
        """(cards) => cards.filter((card) => parseFloat(getComputedStyle(card, "::before").width) > 0)
            .map((card) => [card, card.parentNode])
            .map(([card, at]) => [card.dataset.card, +at.dataset.place, [...at.children].indexOf(card) - 1])
        """,
    )
    assert page.locator("#legend").is_visible() == bool(marks)
    return marks


def test_a_review_marks_the_named_cards_from_the_losing_move_on(visit):
    turn = WIN.index(RESHUFFLE)
    pile = max(placed_piles(after(WIN[: turn + 1])), key=len)
    review = review_of(WIN[: turn + 1], turn, turn + 1, WIN[turn:])
    review = replace(review, start=load_game(GAME, face_down=True), named=(pile[0], pile[-1]))
    bottom, top = ([str(each.card), each.pile] for each in review.named)
    page = visit(review_page(GAME, review))
    assert named_cards(page) == [[*top, 0], [*bottom, 1]]  # still to be reshuffled
    page.keyboard.press("ArrowRight")
    assert named_cards(page) == [[*bottom, 0], [*top, len(pile) - 1]]
    page.keyboard.press("Home")
    assert named_cards(page) == []
    page.click("#switch")
    assert named_cards(page) == []


def test_solve_marks_each_game_s_own_named_cards(visit, cli, monkeypatch):
    card = placed_piles(Board.deal(1))[4][2]
    lost = Solution("unwinnable", [], LONG, 0, 0)
    solutions = iter([replace(lost, named=(card,)), lost])
    monkeypatch.setattr("crescent_cli.solver.solve.solve", lambda board, **limits: next(solutions))
    page = visit(cli("solve", 1, 2, "--format", "html").out)
    assert named_cards(page) == [[str(card.card), 5, 2]]
    page.select_option("#game", index=1)
    assert named_cards(page) == []
