"""From a laboratory's own sheet to a Word file, with the real server and a real browser."""

import shlex

import docx
import openpyxl
import pytest
from support import answer, run

# The reference and the result. One label is unknown to fourfold.
ROWS = [
    *[("陽性", "＋")] * 15,
    *[("陽性 ", "(+)")] * 2,
    ("陽性", "うすい線"),
    *[("陽性", "－")] * 4,
    *[("陰性", "+")] * 3,
    *[("陰性", "(-)")] * 25,
    ("陰性", "±"),
    ("未実施", "－"),
]


@pytest.fixture(scope="module")
def context(browser):
    context = browser.new_context(locale="ja-JP", viewport={"width": 1200, "height": 800})
    yield context
    context.close()


@pytest.fixture
def page(context, server):
    """Fails on any script's error, and on any request that leaves the app."""
    complaints, page = [], context.new_page()
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.on("request", lambda each: each.url.startswith((server.url, "blob:", "data:")) or complaints.append(each.url))
    yield page
    page.close()
    assert complaints == []


def without_charts(page):
    """Drawing them takes most of the time."""
    page.route("**/embedded", lambda route: route.fulfill(body=""))
    return page


def tab_to(page, selector):
    for _ in range(40):
        page.keyboard.press("Tab")
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
    pytest.fail(f"The keyboard does not reach {selector}.")


def figures(page):
    tiles = page.locator("#answer [data-metric]")
    tiles.first.wait_for()
    return dict(tiles.evaluate_all("all => all.map(each => [each.dataset.metric, Number(each.dataset.value)])"))


def word_tables(path):
    return [[[cell.text for cell in row.cells] for row in table.rows] for table in docx.Document(path).tables]


def test_a_messy_cp932_sheet_becomes_a_word_file_by_keyboard_alone(page, server, write, tmp_path, monkeypatch):
    lines = ["迅速キット評価,,", ",,", "検体№,ＰＣＲ,キット判定", *(f"{n:03},{a},{b}" for n, (a, b) in enumerate(ROWS))]
    sheet = write("\r\n".join(lines), "検査 結果.csv", "cp932")
    page.goto(server.url)
    tab_to(page, "[type=file]")
    with page.expect_file_chooser() as chooser:
        page.keyboard.press("Space")
    chooser.value.set_files(sheet)
    page.wait_for_url("**/ja/form/*")
    assert "見出しは 3 行目" in page.inner_text(".sheet")
    tab_to(page, "[name=prevalence]")
    page.keyboard.type("3%")
    page.keyboard.press("Enter")
    page.wait_for_selector("[data-field=predicted] #refusal:focus")
    tab_to(page, "[value='positive=うすい線']")
    page.keyboard.press("Space")
    page.keyboard.press("Enter")
    sensitivity, specificity = 18 / 22, 25 / 28
    shown = figures(page)
    assert (shown["sensitivity"], shown["specificity"]) == pytest.approx((sensitivity, specificity))
    tab_to(page, "[download$=docx]")
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    assert download.value.suggested_filename == "検査 結果-evaluate.docx"
    counts, metrics, *_ = word_tables(download.value.path())
    assert [row[1:3] for row in counts[1:3]] == [["TP 18", "FN 4"], ["FP 3", "TN 25"]]

    monkeypatch.chdir(tmp_path)
    command = shlex.split(page.text_content("#command"))[1:]
    restated = answer(*command)["at_prevalence"][0]["metrics"]
    assert shown == {name: restated[name]["value"] for name in ("sensitivity", "specificity", "ppv", "npv")}
    printed = run(*command).out
    assert all(cell in printed for row in metrics[1:6] for cell in row[1:])
    live = page.frame_locator("iframe")
    live.locator("[data-chart=prevalence] svg").wait_for()
    assert float(live.locator("[data-metric=ppv]").get_attribute("data-value")) == pytest.approx(shown["ppv"])


def test_a_workbooks_second_sheet_becomes_a_word_file(page, server, tmp_path, monkeypatch):
    book = openpyxl.Workbook()
    book.active.append(["Notes on this study"])
    sheet = book.create_sheet("Results")
    rows = [("Undetermined", "neg")] * 20 + [(38.5, "pos")] * 2 + [(20 + n, "pos") for n in range(9)] + [(33.1, "neg")]
    for row in [
        ("Kit against PCR",),
        (),
        ("Site", "Ct", "Result"),
        *(("NS"[n % 2], *row) for n, row in enumerate(rows)),
    ]:
        sheet.append(row)
    book.save(tmp_path / "study.xlsx")
    without_charts(page).goto(f"{server.url}en/")
    with page.expect_navigation():
        page.set_input_files("[type=file]", tmp_path / "study.xlsx")
    if page.input_value("[name=sheet]") != "Results":
        with page.expect_navigation():
            page.select_option("[name=sheet]", "Results")
    page.select_option("[name=truth]", "Ct")
    page.fill("[name='truth.bound']", "35")
    page.select_option("[name=terms]", "clinical")
    page.click(".go button")
    shown = figures(page)
    assert shown == pytest.approx({"sensitivity": 9 / 10, "specificity": 20 / 22, "ppv": 9 / 11, "npv": 20 / 21})
    monkeypatch.chdir(tmp_path)
    by_command = answer(*shlex.split(page.text_content("#command"))[1:])["metrics"]
    assert shown == {name: by_command[name]["value"] for name in shown}
    with page.expect_download() as download:
        page.click("text=Word document")
    counts, metrics, *_ = word_tables(download.value.path())
    assert counts[0][0] == "Reference standard \\ Index test"
    assert metrics[1][:2] == ["Sensitivity", "9/10"]


def test_back_reload_the_other_language_and_two_tabs_lose_nothing(page, context, server):
    without_charts(page).goto(f"{server.url}en/sample/kit")
    page.fill("[name=prevalence]", "50%")
    page.click("text=日本語")
    page.wait_for_url("**/ja/form/*")
    page.reload()
    assert page.input_value("[name=prevalence]") == "50%"
    other = without_charts(context.new_page())
    other.goto(page.url)
    other.fill("[name=prevalence]", "3%")
    other.click(".go button")
    assert figures(other)["ppv"] == pytest.approx(1860 / 3800)
    page.click(".go button")
    assert figures(page)["ppv"] == pytest.approx(31 / 32)
    other.reload()
    assert figures(other)["ppv"] == pytest.approx(1860 / 3800)
    other.close()
    page.go_back()
    assert page.input_value("[name=prevalence]") == "50%"


def test_one_kind_of_test_is_chosen_and_only_its_fields_show(page, server):
    page.goto(f"{server.url}en/sample/kit")
    assert page.is_hidden("[name=threshold]")
    page.select_option("[name=score]", "kit")
    assert page.input_value("[name=predicted]") == ""
    assert page.is_visible("[name=threshold]")


def test_nothing_is_cut_on_a_phone(page, server):
    cut = "[...document.querySelectorAll('html, .scroll')].filter(e => e.scrollWidth > e.clientWidth)"
    without_charts(page).set_viewport_size({"width": 360, "height": 700})
    for path in ("ja/", "en/ask/glossary", "ja/sample/kit"):
        page.goto(server.url + path)
        page.wait_for_selector("main :is(form, #answer)")
        assert page.evaluate(f"{cut}.length") == 0, path
    page.click(".go button")
    page.wait_for_selector("#details")
    assert page.evaluate(f"{cut}.length") == 0
