import re
import zipfile

from playwright.sync_api import expect
from running_app import settle
from speech import recogniser_json, spoken, write_sound

OPENING = "A.1: We took [ the, + the ] ferry {F uh, } on [ Monday, + {E no, } Tuesday. ] /\n"
TALK = OPENING + "".join(f"{'BA'[at % 2]}.{at + 2}: Line {at} has seven plain words here. /\n" for at in range(200))
# Records where a recording is sent, since nothing here can listen.
WATCH = """const Real = Audio; window.heard = [];
    window.Audio = function () { window.audio = new Real();
        audio.addEventListener("seeking", () => heard.push(audio.currentTime)); return audio; };"""


def open_files(page, app, files):
    page.goto(f"{app.url}/?input=Open+files")
    listed = [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files.items()]
    page.locator("input[type=file]").set_input_files(listed)
    return page.get_by_role("document", name="Transcript")


def word(page, text):
    return page.locator(".w", has_text=re.compile(f"^{text}")).first


def downloaded(page, title):
    with page.expect_download() as download:
        page.get_by_role("button", name=title).click()
    return download.value.path()


def test_edits_are_stored_undone_shown_everywhere_and_downloaded(page, app):
    sheet = open_files(page, app, {"ferry.dff": TALK.encode(), "other.dff": OPENING.encode()})
    struck, status = page.locator(".w.cut"), page.locator(".reading .status")
    expect(struck).to_have_text(["the,", "uh,", "Monday,", "no,"])
    word(page, "Monday").click()
    expect(struck).to_have_text(["the,", "uh,"])
    word(page, "seven").click()
    page.keyboard.press("x")
    expect(struck).to_have_text(["the,", "uh,", "seven"])
    page.keyboard.press("z")
    page.keyboard.press("z")
    page.keyboard.press("y")
    expect(struck).to_have_text(["the,", "uh,"])
    expect(status).to_have_text("Saved in My documents")

    page.get_by_role("button", name="Pauses").click()
    expect(struck).to_have_text(["the,"])
    page.get_by_text("Clean", exact=True).click()
    clean = "We took the ferry uh, on Monday, no, Tuesday."
    expect(sheet.locator("p").first).to_have_text(clean)
    settle(page)
    page.get_by_role("button", name="Download").click()
    expect(page.get_by_text("the labels that came with the file, with your edits")).to_be_visible()
    assert downloaded(page, "Clean text (.txt)").read_text().splitlines()[0] == f"A: {clean}"
    page.get_by_text("All 2 documents").click()
    expect(page.get_by_text("each file's own labels")).to_be_visible()
    settle(page)
    with zipfile.ZipFile(downloaded(page, "(.dff)")) as archive:
        assert [b"[ Monday" in archive.read(name) for name in ("ferry.dff", "other.dff")] == [False, True]
    page.keyboard.press("Escape")

    page.locator(".lane").first.click(position={"x": 600, "y": 5})
    expect(sheet.locator("p").first).not_to_be_in_viewport()
    page.wait_for_function("Object.values(sessionStorage).some((place) => place > 300)")
    page.reload()
    expect(sheet.locator("p").first).to_have_text(clean)
    expect(sheet.locator("p").first).not_to_be_in_viewport()
    page.get_by_role("button", name="1 repetition").click()
    page.get_by_role("button", name="Annotate").click()
    expect(page.locator(".editor .dff")).to_contain_text("{F uh, } on Monday, {E no, } Tuesday.")

    page.go_back()
    page.get_by_role("button", name="Close").click()
    settle(page)
    page.locator("input[type=file]").set_input_files({"name": "ferry.dff", "mimeType": "x/y", "buffer": TALK.encode()})
    expect(sheet.locator("p").first).to_have_text(clean)
    expect(page.get_by_role("radio", name="Clean")).to_be_checked()


def test_a_recording_plays_by_word_skips_the_cuts_and_follows_into_annotate(page, app, tmp_path):
    samples, words = spoken("We took the, the early ferry.")
    sound = write_sound(tmp_path / "talk.mp3", samples, "libmp3lame").read_bytes()
    page.add_init_script(WATCH)
    open_files(page, app, {"talk.json": recogniser_json(words), "talk.mp3": sound})
    expect(page.locator(".waveform .label")).to_have_text([one["word"].strip() for one in words])
    expect(page.locator(".waveform .label.in-reparandum")).to_have_text("the,")
    page.keyboard.press("k")
    page.evaluate("""() => { window.lit = new Set(); const sheet = () => [...document.querySelectorAll("*")]
        .find((one) => one.shadowRoot?.querySelector(".sheet")).shadowRoot.querySelector(".sheet");
        new MutationObserver((changes) => changes.forEach(({ target }) => target.matches(".spoken") &&
            lit.add(target.dataset.place))).observe(sheet(), { attributes: true, subtree: true }); }""")
    word(page, "took").click()
    page.wait_for_function("audio.ended")
    assert "1" in page.evaluate("[...lit]") and "2" not in page.evaluate("[...lit]")
    assert round(page.evaluate("heard[0]"), 2) == round(words[1]["start"], 2)

    page.get_by_role("button", name="Annotate").click()
    expect(page.get_by_role("button", name="Play unit")).to_be_visible()
    page.keyboard.press("t")
    page.keyboard.press("Space")
    page.wait_for_function("audio.playbackRate < 1 && audio.currentTime > 0")
    page.get_by_label("Recording", exact=True).set_input_files({"name": "bad.m4a", "mimeType": "x/y", "buffer": b"no"})
    expect(page.get_by_text("bad.m4a cannot be played: it is damaged")).to_be_visible()
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Remove the recording").click()
    expect(page.get_by_role("button", name="Add a recording")).to_be_visible()
