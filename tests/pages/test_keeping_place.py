import re

from playwright.sync_api import expect
from running_app import settle

TALK = b"A.1: We took [ the, + the ] ferry. /\n"


def upload(page, **files):
    listed = [{"name": f"{name}.dff", "mimeType": "text/plain", "buffer": data} for name, data in files.items()]
    page.locator("input[type=file]").first.set_input_files(listed)


def follow(page, title):
    page.get_by_role("link", name=title, exact=True).locator("visible=true").first.click()
    expect(page.get_by_role("heading", name=title, exact=True)).to_be_visible()
    settle(page)


def test_files_tab_and_form_outlast_a_reload_another_page_and_back(page, app):
    page.goto(f"{app.url}/corpus")
    page.get_by_role("button", name="Open files").click()
    upload(page, one=TALK, two=TALK.replace(b"ferry", b"bus"), bad=bytes(range(256)))
    counted = page.get_by_text(re.compile(r"^2 files\. Labels"))
    expect(counted).to_be_visible()
    expect(page.get_by_text("1 file could not be read, and so not counted")).to_be_visible()
    settle(page)
    upload(page, worse=bytes(range(256)))
    expect(page.get_by_text("worse.dff:")).to_be_visible()
    page.get_by_role("heading", name="Corpus").click()
    page.get_by_role("tab", name="Speakers").click()
    expect(page).to_have_url(re.compile("tab=Speakers"))

    follow(page, "Train")
    page.get_by_label("Name of the new model").fill("mine")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("name=mine"))
    page.reload()
    expect(page.get_by_label("Name of the new model")).to_have_value("mine")
    page.go_back()
    expect(counted).to_be_visible()
    expect(page.get_by_role("tab", name="Speakers")).to_have_attribute("aria-selected", "true")

    other = page.context.new_page()
    other.goto(f"{app.url}/corpus?tab=nonsense&data=0123")
    expect(other.get_by_text("no longer open")).to_be_visible()
    expect(other.get_by_text("invented, model-labelled")).to_be_visible()
    page.reload()
    expect(counted).to_be_visible()


def test_looking_at_a_card_does_not_choose_its_model(page, app):
    page.goto(f"{app.url}/models?card=acnn")
    expect(page.get_by_role("heading", name="acnn")).to_be_visible()
    follow(page, "Inspect")
    expect(page.get_by_role("combobox", name="Model")).to_have_value("transformer")
    page.go_back()
    page.get_by_role("button", name="Use this model").click()
    expect(page).to_have_url(re.compile("model=acnn"))
