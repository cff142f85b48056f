import io
import warnings
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import pytest
from made_up import HOSTILE, group, played, solved, wins, with_skill, write_run
from matplotlib import font_manager
from matplotlib.figure import Figure
from run_kit import ENVIRONMENT, finish

import crescent_cli
from crescent_cli.reports.analysis.summary import summarise
from crescent_cli.reports.charts import plots
from crescent_cli.reports.charts.fonts import add_fonts
from crescent_cli.reports.charts.gallery import gallery
from crescent_cli.reports.charts.style import NARROW, save

NO_FONT_HAS = "\U00018b00"  # Khitan small script


@pytest.mark.slow
@pytest.mark.usefixtures("cli", "workers_here")
def test_a_notebook_shows_the_pages_of_a_diagnosis_and_a_search(browser_page):
    def shown(found):
        browser_page.set_content(found._repr_html_())
        return browser_page.frame_locator("iframe").locator("main").inner_text()

    crescent_cli.simulate(10, policy=["tips", "playbook"], seed=1001, out="run")
    assert shown(crescent_cli.diagnose("run", baseline="playbook", nodes=300)).startswith("tips wins")
    tuning = crescent_cli.tune(100, policy="tips:bounce=on/off", seed=1000)
    assert tuning.verdict in shown(tuning)


@pytest.mark.slow
def test_the_page_in_a_browser(cli, browser_page):
    rows = {
        group(policy, strategy): with_skill(rate * share, 400, n)
        for n, (policy, rate) in enumerate([("p:width=1", 0.3), ("p:width=16", 0.6), (HOSTILE, 0.9)])
        for strategy, share in [("when-stuck", 1), ("never", 0.5)]
    }
    command = "crescent simulate --policy '</code><script>window.hit=1</script>'"
    write_run("run<b>", rows | {group("solver", "own"): solved("wwl?" * 100)}, command=command)
    assert cli("report", "run<b>", "--format", "html", "--out", "page.html").status == 0
    address = Path("page.html").resolve().as_uri()
    page, requests, complaints = browser_page, [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(address)

    assert (requests, complaints) == ([address], [])
    assert page.locator("img, script, b").count() == 0
    assert page.inner_text("#verdict").startswith("Under Mine, waiting until stuck is best")
    assert page.locator("table:visible").count() == 1
    for summary in page.locator("summary").all():
        summary.click()
    assert command in page.inner_text("#settings") and "How games ended" in page.inner_text("#tables")
    figures = page.locator("figure").all()
    assert [figure.get_attribute("id") for figure in figures] == [
        "win-rates", "differences", "cards-differences", "grid", "sweep-width-of-p", "cards-left",
    ]  # fmt: skip
    drawn = "".join(page.locator("#grid text").all_text_contents())
    assert HOSTILE.replace(" ", "") in drawn.replace(" ", "")
    ids = page.eval_on_selector_all("[id]", "nodes => nodes.map(node => node.id)")
    assert len(ids) == len(set(ids))

    for width, medium in [(320, "screen"), (390, "screen"), (810, "screen"), (1280, "screen"), (A4, "print")]:
        page.emulate_media(media=medium)
        page.set_viewport_size({"width": width, "height": 700})
        assert page.evaluate(HARD_TO_READ) == [], (width, medium)

    page.emulate_media(media="screen")
    page.set_viewport_size({"width": 390, "height": 700})
    cell = page.locator("#tables td").nth(3)
    assert cell.evaluate("cell => getComputedStyle(cell, '::before').content") == '"Win rate"'

    page.set_content(f"<style>td {{ color: red }}</style>{crescent_cli.report('run<b>')._repr_html_()}")
    framed = page.frame_locator("iframe")
    assert framed.locator("#verdict").inner_text().startswith("Under Mine, waiting until stuck is best")
    assert (framed.locator("svg").count(), page.locator("td, img").count()) == (len(figures), 0)


A4 = 680  # pixels between margins of 15 mm
HARD_TO_READ = """() => {
    const box = node => node.getBoundingClientRect(), faults = [];
    const within = (inner, outer) => inner.left >= outer.left - 1 && inner.right <= outer.right + 1;
    for (const node of document.querySelectorAll("svg, td, tbody th, p, dd")) {
        const isWhole = node.tagName == "svg" || node.scrollWidth <= node.clientWidth + 1;
        if (!isWhole || !within(box(node), {left: 0, right: innerWidth})) faults.push(node.textContent);
    }
    for (const svg of document.querySelectorAll("svg")) {
        const texts = [...svg.querySelectorAll("text")];
        texts.forEach((text, place) => {
            const own = box(text), size = parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a;
            const covers = other => Math.min(own.right, other.right) > Math.max(own.left, other.left)
                && Math.min(own.bottom, other.bottom) - Math.max(own.top, other.top) > own.height / 3;
            if (!within(own, box(svg))) faults.push(["clipped", text.textContent]);
            if (size < 9.5) faults.push(["small", text.textContent]);
            if (texts.slice(0, place).map(box).some(covers)) faults.push(["covered", text.textContent]);
        });
    }
    return faults;
}"""


def charts(folder):
    return {chart.name: chart for chart in gallery(summarise([folder]), NARROW)}


def test_a_gap_that_undecided_deals_hide_is_not_drawn_as_zero(cli):
    rows = {
        group("solver:nodes=30", "own"): solved("?" * 50),
        group("solver:nodes=300", "own"): solved("w?" * 25),
    }
    chart = charts(write_run("run", rows))["differences"]
    assert [text.get_text() for text in chart.figure.axes[0].texts][-1] == "unknown"
    assert "has no dot" in chart.caption
    text = cli("report", "run", "--full").out
    assert "0:0  unknown" in text and "could go either way" in text


def test_a_grey_interval_that_misses_zero_is_explained(cli):
    chart = charts(write_run("run", {group("a"): wins(56), group("b"): wins(50), group("c"): wins(50)}))[
        "differences"
    ]
    assert "misses zero can be grey" in chart.caption
    text = cli("report", "run").out
    assert (
        "not clear*" in text
        and "* Its interval misses zero, but chance alone could do that among 3 pairs" in text
    )


@pytest.mark.slow
def test_each_policy_has_its_own_axis_and_each_sweep_its_baseline(tmp_path):
    rates = {"when-stuck": 1, "s:n=1": 0.1, "s:n=2": 0.5}
    best = {"strong": 90, "weak": 10}
    write_run(tmp_path, {group(p, s): wins(int(best[p] * rates[s])) for p in best for s in rates})
    drawn = charts(tmp_path)
    strong, weak = (axes.get_xlim()[0] for axes in drawn["differences"].figure.axes)
    assert strong < -81 and -20 < weak < -9
    assert [axes.lines[0].get_ydata()[0] for axes in drawn["sweep-n-of-s"].figure.axes] == [0.9, 0.1]


@pytest.mark.slow
@pytest.mark.parametrize(("size", "columns"), [(5, [5]), (6, [3, 3])])
def test_no_grid_chart_is_left_with_one_column(tmp_path, size, columns):
    write_run(tmp_path, {group(f"p{a}", f"s{b}"): wins(100) for a in range(size) for b in range(size)})
    grids = [chart.figure.axes[0] for name, chart in charts(tmp_path).items() if name.startswith("grid")]
    assert [len(axes.get_xticks()) for axes in grids] == columns


@pytest.mark.slow
def test_the_grid_orders_swept_values_by_size_and_each_line_of_a_sweep_has_a_panel(tmp_path):
    rates = {10: 90, -1: 20, 2: 50, 0.5: 70}
    write_run(
        tmp_path, {group(policy, f"s:n={n}"): wins(rate) for n, rate in rates.items() for policy in "ab"}
    )
    drawn = charts(tmp_path)
    texts = [text.get_text() for text in drawn["grid"].figure.axes[0].texts]
    assert [text for text in texts if "n=" in text] == ["s:n=-1", "s:n=0.5", "s:n=2", "s:n=10"]
    assert [axes.get_title("left") for axes in drawn["sweep-n-of-s"].figure.axes] == ["a / s", "b / s"]


def test_plots_are_saved_as_png_or_svg(cli):
    write_run("run", {group("a"): played([0, 4, 9])})
    assert "a won 1 of 3" in cli("report", "run", "--plots", "new/charts").out
    assert cli("report", "run", "--plots", "new/charts", "--plot-format", "svg").status == 0
    for name in ("win-rates", "cards-left"):
        assert Path(f"new/charts/{name}.png").read_bytes().startswith(b"\x89PNG")
        assert ElementTree.parse(f"new/charts/{name}.svg").getroot().tag.endswith("svg")


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "rows",
    [
        {group("a:n=1"): played([9]), group("a:n=0"): played([9]), group("a:n=0", "never"): played([9])},
        {group("solver", "own"): solved("??"), group("\u6708"): played([0, 0])},
    ],
    ids=["one deal and no win", "nothing decided"],
)
def test_charts_cope_with_next_to_no_data(cli, rows):
    assert 'id="differences"' in cli("report", write_run("run", rows), "--format", "html").out


def test_charts_draw_plain_data_the_same_way_each_time(tmp_path):
    marks = [plots.Mark("x", 0.1, 0.05, 0.15, True), plots.Mark("y", -0.02, -0.07, 0.03, False)]
    drawings = []
    for _ in range(2):
        figure = plots.differences([plots.Panel("", marks)], "Gaps")
        save(figure, tmp_path / "chart.svg")
        drawings.append((tmp_path / "chart.svg").read_text())
    assert drawings[0] == drawings[1]
    _, bars, dots = figure.axes[0].collections
    assert dots.get_offsets().tolist() == [[10, 0], [-2, 1]]
    assert bars.get_segments()[0][:, 0] == pytest.approx([5, 15])


@pytest.mark.slow
def test_a_link_to_a_folded_section_opens_it_and_a_command_keeps_its_spaces(cli, browser_page):
    write_run("my  run", {group("a"): wins(50)})
    cli("report", "my  run", "--out", "page.html")
    browser_page.goto(Path("page.html").resolve().as_uri())
    assert browser_page.locator("#verdict code").inner_text() == "crescent diagnose 'my  run'"
    for name in ("Tables", "Settings"):
        first_table = browser_page.locator(f"#{name.lower()} table").first
        assert not first_table.is_visible()
        browser_page.get_by_role("link", name=name).click()
        first_table.wait_for(state="visible", timeout=5000)


@pytest.mark.slow
def test_charts_are_drawn_under_a_notebooks_backend_and_say_which_letters_have_no_font(cli):
    write_run("run", {group("a"): wins(50)})
    arguments = "report", "run", "--plots", "plots", "--label", f"a=\u00e9{NO_FONT_HAS}"
    done = finish(*arguments, env=ENVIRONMENT | {"MPLBACKEND": "module://matplotlib_inline.backend_inline"})
    assert done.returncode == 0 and f"No installed font has {NO_FONT_HAS}, so" in done.stderr


def test_a_letter_that_the_usual_font_lacks_is_drawn_in_one_that_has_it(monkeypatch):
    bundled = Path(matplotlib.get_data_path(), "fonts", "ttf")
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [str(bundled / "STIXGeneral.ttf")])
    figure = Figure()
    title = figure.suptitle("\N{MATHEMATICAL BOLD SCRIPT CAPITAL A}")
    assert add_fonts([figure]) == [] and title.get_fontfamily()[-1] == "STIXGeneral"
    with warnings.catch_warnings(action="error"):
        figure.savefig(io.BytesIO())
