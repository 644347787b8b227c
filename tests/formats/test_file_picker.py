from playwright.sync_api import expect

from disfl_core.formats.archives import zipped

CALL = "A.1:  [ the, + the ] shed /\n\nB.2:  Right. /\n"


def upload(page, **files):
    listed = [
        {"name": name.replace("_", "."), "mimeType": "text/plain", "buffer": data} for name, data in files.items()
    ]
    page.locator("input[type=file]").first.set_input_files(listed)


def open_picker(page, app):
    page.goto(app.url)
    page.get_by_text("Open files", exact=True).click()
    expect(page.get_by_text("Upload a whole folder")).to_be_visible()


def test_an_upload_opens_at_once_asks_what_is_unclear_and_closes(page, app):
    open_picker(page, app)
    upload(page, all_zip=zipped([("survey.csv", b"prompt,reply\nsay it,we we left\n"), ("*bad*.vtt", b"no cues")]))
    expect(page.get_by_text("*bad*.vtt: there are no cues")).to_be_visible()
    page.get_by_role("combobox", name="Which column holds the words?").click()
    page.get_by_role("option", name="reply").click()
    expect(page.get_by_text("CSV table · 1 speaker · 3 words · no labels")).to_be_visible()
    page.get_by_role("button", name="Close", exact=True).first.click()
    expect(page.get_by_text("CSV table")).to_have_count(0)
    expect(page.get_by_text("there are no cues")).to_have_count(0)


def test_a_folder_of_calls_offers_the_standard_splits(page, app, tmp_path):
    for call in (2001, 2002, 4601):
        (tmp_path / f"sw{call}.dff").write_text(CALL)
    open_picker(page, app)
    page.get_by_label("Or a file or folder on this machine").fill(str(tmp_path))
    page.keyboard.press("Enter")
    expect(page.get_by_text("3 documents · 12 words · with labels")).to_be_visible()
    page.get_by_text("train (2)").click()
    expect(page.get_by_text("2 documents · 8 words")).to_be_visible()


def test_an_unclear_encoding_and_unit_of_time_are_asked_about(page, app):
    open_picker(page, app)
    upload(page, talk_csv="start,end,text\n1000,3000,Мы ушли рано утром домой\n".encode("cp1251"))
    for question, answer in (
        ("Which encoding was it saved in?", "cp1251"),
        ("What do its times count?", "milliseconds"),
    ):
        page.get_by_role("combobox", name=question).click()
        page.get_by_role("option", name=answer).click()
    expect(page.get_by_text("Мы ушли рано утром домой").first).to_be_visible()
