import re

import numpy as np
from playwright.sync_api import expect
from running_app import settle

from disfl_core.charts.heatmaps import cosine_heatmap, cosines, pointer_heatmap
from disfl_core.charts.word_axes import AxisWord
from disfl_core.paths import APP_ROOT

PAGE_NAMES = sorted(path.stem.replace("detect", "") for path in (APP_ROOT / "pages").glob("*.py"))


def type_text(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Control+Enter")


def open_detect(page, app):
    page.goto(app.url)
    expect(page.locator(".clean")).to_have_count(1)
    settle(page)


def test_detect_opens_analysed_and_a_sentence_goes_on_to_inspect(page, app):
    open_detect(page, app)
    expect(page.locator(".clean").first).to_contain_text("Can you put it on Friday, when the big room is free?")
    type_text(page, "Text", "We saw the, uh, the <img src=x> **zorblax** $x$ there.")
    expect(page.locator(".clean", has_text="We saw the <img src=x> **zorblax** $x$ there.")).to_have_count(1)
    settle(page)
    page.get_by_role("button", name="Download").click()
    with page.expect_download() as download:
        page.get_by_role("button", name=re.compile("disfluency markup")).click()
    assert "We saw [ the, + {F uh, } the ]" in download.value.path().read_text()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Inspect").nth(2).click()
    charts = page.locator(".js-plotly-plot")
    expect(charts).to_have_count(5)
    expect(charts.nth(2)).to_contain_text("**zorblax** (unknown)")
    expect(charts.nth(3)).to_contain_text("(end)")
    expect(page.get_by_text(re.compile(r"^acnn is \d+% sure that “the” was taken back"))).to_be_visible()
    expect(page.get_by_text("acnn has no such chart. This is pointer")).to_be_visible()
    expect(page.get_by_text("The auto-correlation term's share")).to_be_visible()
    assert page.locator("img[src=x]").count() == 0
    page.go_back()
    expect(page.get_by_text(re.compile("^transformer finds 1 repetition, 1 pause"))).to_be_visible()


def test_inspect_moves_a_window_over_a_long_unit(page, app):
    page.goto(f"{app.url}/inspect")
    expect(page.locator(".js-plotly-plot")).to_have_count(6)
    settle(page)
    page.get_by_text("One sentence on each line").click()
    settle(page)
    type_text(
        page,
        "Sentence",
        "and we drove to the coast today " * 14 + "in the the van " + "and we drove to the coast today " * 6,
    )
    expect(page.get_by_text("Show 60 of the 144 words")).to_be_visible()
    expect(page.locator(".js-plotly-plot").nth(2).locator("g.ytick")).to_have_count(60)
    expect(page.locator(".disfl").first).to_contain_text(re.compile(r"in.*the.*the.*van"))
    expect(page.get_by_text("Before this sentence")).to_be_visible()


def test_empty_and_binary_input_get_one_line(page, app):
    open_detect(page, app)
    type_text(page, "Text", "  ")
    expect(page.get_by_role("alert")).to_contain_text("The text is empty")
    page.get_by_text("Open files").click()
    page.locator("input[type=file]").set_input_files(
        {"name": "talk.txt", "mimeType": "text/plain", "buffer": bytes(range(256))}
    )
    expect(page.get_by_text("not a text file")).to_be_visible()
    assert page.get_by_test_id("stException").count() == 0


def test_a_file_is_shown_with_its_own_labels_first(page, app):
    open_detect(page, app)
    page.get_by_text("Open files").click()
    page.locator("input[type=file]").set_input_files(
        {"name": "talk.dff", "mimeType": "text/plain", "buffer": b"A.1: We took [ the, + the ] ferry. /\n"}
    )
    expect(page.get_by_text("The file marks 1 repetition")).to_be_visible()
    expect(page.locator(".clean")).to_have_text("We took the ferry.")
    page.get_by_text("The model's").click()
    expect(page.get_by_text("transformer finds")).to_be_visible()


def test_a_malformed_unit_is_reported_with_its_file_and_line(page, app):
    open_detect(page, app)
    page.get_by_text("Open files").click()
    data = b"A.1: Fine. /\nB.2: we ] left /\n"
    page.locator("input[type=file]").set_input_files({"name": "talk.dff", "mimeType": "text/plain", "buffer": data})
    page.get_by_text("1 warning about the input").click()
    expect(page.get_by_text("talk.dff:2: ] has no opening bracket")).to_be_visible()


def test_every_page_opens_from_a_link_in_an_empty_workspace(page, app):
    for name in PAGE_NAMES:
        page.goto(f"{app.url}/{name}")
        page.wait_for_selector("h1, h2, h3")
        settle(page)
        assert page.get_by_test_id("stException").count() == 0, name


def test_two_unknown_words_are_not_a_copy():
    words = [AxisWord("zorblax", unknown=True), AxisWord("quimble", unknown=True), AxisWord("Zorblax,", unknown=True)]
    assert np.isnan(cosines(words, np.ones((3, 4)))).tolist()[0] == [False, True, False]


def test_a_repeated_word_has_its_own_row():
    axis = cosine_heatmap([AxisWord("the", edited=True), AxisWord("the")], np.eye(2)).layout.yaxis
    assert axis.tickvals == (0, 1) and "<s>the</s>" in axis.ticktext[0] and axis.ticktext[1] == "the"


def test_the_pointer_chart_marks_chosen_and_skipped_words():
    attention = np.array([[0.1, 0.8, 0.1], [np.nan, np.nan, 1]])
    _, chosen, skipped = pointer_heatmap([AxisWord("a"), AxisWord("a")], attention, [1, 2], range(2)).data
    assert ((chosen.x, chosen.y), (skipped.x, skipped.y)) == (((1, 2), (0, 1)), ((0,), (0,)))
