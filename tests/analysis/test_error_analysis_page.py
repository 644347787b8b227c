import re

from analysis_inputs import conll
from playwright.sync_api import expect
from running_app import RunningApp
from streamlit.testing.v1 import AppTest

from disfl_core.models.card import Card
from disfl_core.transcript import REPAIR_TYPES

GOLD = """A.1: [ It was a, + ] never mind. / We saw [ the, + the ] dog. /

B.2: I want the the red one. /
"""
WORDS = ["it was a never mind", "we saw *the the dog", "i want *the the red one"]


def upload(page, menu, name, text):
    page.get_by_role("button", name=menu).click()
    field = page.get_by_test_id("stPopoverBody").locator("input[type=file]")
    field.set_input_files({"name": name, "mimeType": "text/plain", "buffer": text.encode()})


def close_menu(page):
    page.get_by_role("heading", name="Error analysis").click()
    expect(page.get_by_test_id("stPopoverBody")).to_have_count(0)


def listed(page, text):
    expect(page.get_by_role("heading", name=re.compile(text))).to_be_visible()
    page.wait_for_selector("[data-test-script-state=notRunning]")


def test_a_bar_lists_its_sentences_and_the_view_survives_a_reload(app, page):
    elsewhere = []
    page.on(
        "request", lambda request: request.url.startswith((app.url, "data:", "blob:")) or elsewhere.append(request.url)
    )
    page.goto(f"{app.url}/error_analysis?systems=acnn&page=oops&where=nonsense")
    expect(page.get_by_text("model-labelled")).to_be_visible()
    listed(page, "sentences: acnn, overall")
    page.locator("[aria-label*='Measure: restart']").click()
    listed(page, "sentences: acnn, restart")
    page.get_by_role("button", name="Back to all errors").click()
    listed(page, "sentences: acnn, overall")
    page.locator("[aria-label*='Measure: restart']").click()
    listed(page, "sentences: acnn, restart")
    for tab in ("More scores", "Kinds of error", "Compare", "Thresholds", "Slices"):
        page.get_by_role("tab", name=tab).click()
        expect(page).to_have_url(re.compile("tab=" + tab.split()[0]))
        expect(page.get_by_test_id("stException")).to_have_count(0)
    page.reload()
    listed(page, "sentences: acnn, restart")
    expect(page.get_by_role("tab", name="Slices")).to_have_attribute("aria-selected", "true")

    page.get_by_label("Containing").fill("Pots")
    page.keyboard.press("Enter")
    listed(page, "1 sentence: acnn, restart")
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.locator(".st-key-analysis_export_sentences-csv button").click()
    assert "⟦ours is⟧ you could make pots" in download.value.path().read_text(encoding="utf-8")
    close_menu(page)
    page.get_by_role("button", name="Inspect").click()
    expect(page.get_by_role("textbox").first).to_have_value(re.compile("^ours is you could make pots"))
    assert elsewhere == []


def test_from_an_uploaded_systems_error_to_corrected_gold(tmp_path, page):
    gold = tmp_path / "talk.dff"
    gold.write_text(GOLD)
    with RunningApp(tmp_path / "workspace") as app:
        page.goto(f"{app.url}/error_analysis?systems=")
        page.get_by_role("button", name="Gold files").click()
        page.get_by_label("Or a file or folder on this machine").fill(str(gold))
        page.keyboard.press("Enter")
        expect(page.get_by_text("3 units, 16 words, 4 of them edited")).to_be_visible()
        bookmark = page.url
        close_menu(page)
        upload(page, "Add predictions", "mine.conll", conll(*WORDS[:2]))
        expect(page.get_by_text("Not scored: mine.conll: it is truncated")).to_be_visible()
        close_menu(page)
        upload(page, "Add predictions", "mine.conll", conll(*WORDS))
        listed(page, "2 sentences: mine, overall")
        page.reload()
        listed(page, "2 sentences: mine, overall")

        page.get_by_role("button", name="Annotate").last.click()
        expect(page.locator(".editor .dff")).to_have_text("I want the the red one. /")
        for key in ("Home", "ArrowRight", "ArrowRight", "r"):
            page.keyboard.press(key)
        expect(page.locator(".editor .dff")).to_contain_text("[ the + the ]")
        expect(page.locator(".editor .status")).to_have_text("All saved")
        page.get_by_role("link", name="Error analysis").click()
        expect(page.get_by_text("1 unit of the gold has been corrected")).to_be_visible()
        expect(page.get_by_text("flatters that model")).to_be_visible()
        expect(page.get_by_test_id("stDataFrame").first).to_contain_text(re.compile(r"33\.3.*57\.1"))
        page.get_by_text("Corrected gold", exact=True).click()
        listed(page, "1 sentence: mine, overall")
        page.goto("about:blank")
        app.kill()
        app.start()
        page.goto(bookmark)
        expect(page.get_by_text("3 units, 16 words, 4 of them edited")).to_be_visible()


def test_from_a_table_of_pairs_to_the_differences_in_a_systems_text(app, page):
    page.goto(f"{app.url}/error_analysis?systems=")
    upload(page, "Gold files", "pairs.csv", "text,tidy\nwe we fed it,We fed it.\nshut uh the gate,Shut the gate.\n")
    expect(page.get_by_text("These files have no labels")).to_be_visible()
    close_menu(page)
    page.get_by_role("combobox", name=re.compile("fluent version")).click()
    page.get_by_role("option", name="tidy").click()
    upload(page, "Add predictions", "llm.txt", "We fed <b>it</b>.\nShut uh the gate now.\n")
    listed(page, "2 sentences: llm, overall")
    close_menu(page)
    expect(page.locator(".difference .fate.invented")).to_have_text("now.")
    expect(page.locator(".difference .fate.changed")).to_contain_text("<b>it</b>")
    page.locator("[class*=st-key-analysis_chart_text-der] [aria-label*='Measure: overall']").click()
    listed(page, "1 sentence: llm, overall")
    with page.expect_download() as download:
        page.get_by_role("button", name="SVG").first.click()
    assert "checkpoint:file-" in download.value.path().read_text(encoding="utf-8")
    page.get_by_text("Edited words", exact=True).click()
    expect(page.get_by_text("llm gives text, with a FER of 33.3")).to_be_visible()
    page.get_by_role("button", name="Add predictions").click()
    page.get_by_role("button", name="Remove").click()
    expect(page.get_by_text("Choose a model above")).to_be_visible()


def test_the_cards_switchboard_scores_are_shown(monkeypatch):
    scores = {"precision": 90, "recall": 80, "f1": 84.7, "by_type": {kind: {"f1": 50} for kind in REPAIR_TYPES}}
    card = Card("acnn", "acnn", {}, scores={"dev/words": {**scores, "f1": 1}, "test/words": scores})
    monkeypatch.setattr(Card, "read", lambda folder: card)
    script = "from disfl_core.ui.analysis.side_tables import card_scores; card_scores(['acnn'])"
    shown = AppTest.from_string(script, default_timeout=60).run()
    assert shown.expander[0].label.replace("\\", "").endswith("Switchboard test F1: acnn 84.7")
    assert shown.dataframe[0].value["f1"].tolist() == [84.7, 1]
