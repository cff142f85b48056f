from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from reports.made_up import HOSTILE, group, played, solved, with_skill, write_run

from crescent_cli.reports.charts import plots
from crescent_cli.reports.charts.style import save


def test_the_page_in_a_browser(cli, browser_page):
    rows = {
        group(policy, strategy): with_skill(rate * share, 400, n)
        for n, (policy, rate) in enumerate([("p:width=1", 0.3), ("p:width=16", 0.6), (HOSTILE, 0.9)])
        for strategy, share in [("when-stuck", 1), ("never", 0.5)]
    }
    command = "crescent simulate --policy '</code><script>window.hit=1</script>'"
    write_run("run<b>", rows, command=command)
    assert cli("report", "run<b>", "--format", "html", "--out", "page.html").status == 0
    address = Path("page.html").resolve().as_uri()
    page, requests, complaints = browser_page, [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(address)

    assert (requests, complaints) == ([address], [])
    assert page.locator("img, script, b").count() == 0
    assert page.inner_text("#verdict").startswith(f"{HOSTILE} / when-stuck is best.")
    assert command in page.inner_text("#settings")
    figures = page.locator("figure").all()
    assert [figure.get_attribute("id") for figure in figures] == [
        "win-rates", "differences", "cards-differences", "grid", "sweep-width-of-p", "cards-left",
    ]  # fmt: skip
    assert all(figure.locator("svg").bounding_box()["height"] > 150 for figure in figures)
    drawn = "".join(page.locator("#grid text").all_text_contents())
    assert HOSTILE.replace(" ", "") in drawn.replace(" ", "")
    assert page.evaluate(CLIPPED_TEXTS) == []
    ids = page.eval_on_selector_all("[id]", "nodes => nodes.map(node => node.id)")
    assert len(ids) == len(set(ids))

    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


CLIPPED_TEXTS = """[...document.querySelectorAll("svg text")].filter(text => {
    const inner = text.getBoundingClientRect(), outer = text.closest("svg").getBoundingClientRect();
    return inner.left < outer.left - 2 || inner.right > outer.right + 2;
}).map(text => text.textContent)"""


def test_plots_are_saved_as_png_or_svg(cli):
    write_run("run", {group("a"): played([0, 4, 9])})
    assert "a won 1 of 3" in cli("report", "run", "--plots", "new/charts").out
    assert cli("report", "run", "--plots", "new/charts", "--plot-format", "svg").status == 0
    for name in ("win-rates", "cards-left"):
        assert Path(f"new/charts/{name}.png").read_bytes().startswith(b"\x89PNG")
        assert ElementTree.parse(f"new/charts/{name}.svg").getroot().tag.endswith("svg")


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


def test_charts_draw_a_plain_frame_the_same_way_each_time(tmp_path):
    frame = pd.DataFrame({"label": ["x", "y"], "difference": [0.1, -0.02]})
    frame = frame.assign(ci_low=frame["difference"] - 0.05, ci_high=frame["difference"] + 0.05)
    drawings = []
    for _ in range(2):
        figure = plots.differences(frame)
        save(figure, tmp_path / "chart.svg")
        drawings.append((tmp_path / "chart.svg").read_text())
    assert drawings[0] == drawings[1]
    bars, dots = figure.axes[0].collections
    assert dots.get_offsets().tolist() == [[10, 0], [-2, 1]]
    assert bars.get_segments()[0][:, 0] == pytest.approx([5, 15])
