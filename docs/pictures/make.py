"""Make the manual's pictures from the real app and the real commands, on invented text: make pictures"""

import argparse
import html
import os
import subprocess
import sys
import tomllib
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).parent
sys.path[:0] = [str(HERE.parents[1] / folder) for folder in ("benchmarks", "tests/reading")]

from browser import RunningApp, new_page, settle  # noqa: E402
from playwright.sync_api import Page  # noqa: E402
from speech import recogniser_json, spoken, write_sound  # noqa: E402

import disfl_core  # noqa: E402
from disfl_core.formats import read_bytes, write_bytes  # noqa: E402
from disfl_core.sample import read_sample  # noqa: E402
from disfl_core.transcript import drawing  # noqa: E402

WIDTH, BELOW_THE_MENU = 1280, 64
TWO_MODELS = "systems=transformer&systems=acnn"
SPOKEN = "We took the, uh, the early ferry on Monday, no, on Tuesday. It was, it was colder than anybody had thought."
LONG_TURN = (
    "We planted the first row of beans along the south fence in early spring, and the, the second row went in about "
    "three weeks later. Most of them came up without any trouble at all. The soil on that side of the garden drains "
    "well and gets sun for most of the day. By the end of June, I mean July, we had more than the whole family could "
    "eat, so we began to leave boxes of them at the gate for the neighbours."
)
MARKED = (
    "A.1: We hung [ the, + {F uh, } the ] picture in the hall. /\n"
    "B.2: Can you put it on [ Thursday, + {E no wait, } Friday? ] /\n"
    "A.3: [ I was going to, + ] {D you know, } the shop is shut. /\n"
)
STYLE = """<style>body { margin: 0 } #shown { font: 19px/1.9 sans-serif; padding: 22px 28px; width: 1000px }
pre#shown { font: 16px/1.6 monospace; margin: 0; background: #1c2024; color: #e6e8eb; white-space: pre-wrap }
pre b { color: #5fd4c0; font-weight: normal } mark { background: #d3f0ea; padding: 3px 0 }
.box { display: inline-block; margin: 3px; padding: 0 12px; border-radius: 6px; background: #d3f0ea }
s { color: #c62a2f }</style>"""

Picture = Callable[[Page, str, Path], bytes]
PICTURES: dict[str, Picture] = {}


def picture(make: Picture) -> Picture:
    PICTURES[make.__name__.replace("_", "-")] = make
    return make


def visit(page: Page, address: str, waits_for: str) -> None:
    page.goto(address)
    page.locator(waits_for).first.wait_for()
    settle(page)


def click(page: Page, name: str) -> None:
    page.get_by_role("button", name=name).first.click()
    settle(page)


def top(page: Page, height: int, start: int = BELOW_THE_MENU) -> bytes:
    page.mouse.move(0, 0)
    page.wait_for_timeout(1500)
    return page.screenshot(clip={"x": 0, "y": start, "width": WIDTH, "height": height})


def below(page: Page, selector: str, height: int) -> bytes:
    element = page.locator(selector).first
    element.evaluate("element => element.scrollIntoView({ block: 'center' })")
    return top(page, height, max(int(element.bounding_box()["y"]) - 16, BELOW_THE_MENU))


def upload(page: Page, *files: Path) -> None:
    page.locator("input[type=file]").first.set_input_files(files)
    page.wait_for_timeout(1500)
    settle(page)


def drawn(page: Page, markup: str) -> bytes:
    page.goto("about:blank")
    page.set_content(STYLE + markup)
    return page.locator("#shown").screenshot()


def terminal(page: Page, folder: Path, *commands: str) -> bytes:
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    shown = []
    for command in commands:
        printed = subprocess.check_output(command, shell=True, cwd=folder, env=environment, text=True)
        shown.append(f"<b>$ {html.escape(command)}</b>\n{html.escape(printed)}".strip())
    return drawn(page, "<pre id=shown>" + "\n\n".join(shown) + "</pre>")


@picture
def detect(page: Page, url: str, folder: Path) -> bytes:
    visit(page, url, ".clean")
    return top(page, 675, 0)


def _conversation(page: Page, url: str) -> None:
    visit(page, url, ".clean")
    page.get_by_text("A conversation").click()
    page.locator(".w.cut").first.wait_for()
    settle(page)


@picture
def document(page: Page, url: str, folder: Path) -> bytes:
    _conversation(page, url)
    page.locator(".w.cut", has_text="March").click(modifiers=["Alt"])
    return below(page, ".stButtonGroup:has-text('Verbatim')", 540)


@picture
def formats(page: Page, url: str, folder: Path) -> bytes:
    _conversation(page, url)
    click(page, "Download")
    return below(page, ".stButtonGroup:has-text('Verbatim')", 560)


@picture
def inspect(page: Page, url: str, folder: Path) -> bytes:
    visit(page, f"{url}/inspect", ".st-key-scrolls_layer_attention .main-svg")
    return below(page, "h3:has-text('Word similarity')", 800)


@picture
def error_analysis(page: Page, url: str, folder: Path) -> bytes:
    visit(page, f"{url}/error_analysis?{TWO_MODELS}", ".stVegaLiteChart")
    return top(page, 760)


@picture
def scoring(page: Page, url: str, folder: Path) -> bytes:
    visit(page, f"{url}/error_analysis?tab=Slices&by=distance&{TWO_MODELS}", ".stVegaLiteChart")
    return below(page, ".st-key-analysis_tabs", 620)


@picture
def own_systems(page: Page, url: str, folder: Path) -> bytes:
    visit(page, f"{url}/error_analysis?scores=text&{TWO_MODELS}", ".stVegaLiteChart")
    return top(page, 760)


@picture
def corpora(page: Page, url: str, folder: Path) -> bytes:
    visit(page, f"{url}/corpus", ".stVegaLiteChart")
    return top(page, 680)


@picture
def models(page: Page, url: str, folder: Path) -> bytes:
    visit(page, f"{url}/models", ".stDataFrame")
    return top(page, 460)


@picture
def training(page: Page, url: str, folder: Path) -> bytes:
    files = [folder / f"{talk.name}.dff" for talk in read_sample()]
    for file, talk in zip(files, read_sample(), strict=True):
        file.write_bytes(write_bytes([talk], "dff"))
    visit(page, f"{url}/train?labels=Annotated+files", "[data-testid=stFileUploader]")
    upload(page, *files)
    page.get_by_role("button", name="Start training").wait_for()
    return top(page, 700)


@picture
def annotate(page: Page, url: str, folder: Path) -> bytes:
    (folder / "book-club.dff").write_bytes(write_bytes([t for t in read_sample() if t.name == "book-club"], "dff"))
    visit(page, f"{url}/?input=Open+files", "[data-testid=stFileUploader]")
    upload(page, folder / "book-club.dff")
    click(page, "Annotate")
    page.locator(".editor .status").wait_for()
    settle(page)
    for _ in range(2):
        page.keyboard.press("ArrowDown")
    return top(page, 680)


@picture
def player(page: Page, url: str, folder: Path) -> bytes:
    samples, words = spoken(SPOKEN)
    (folder / "ferry.json").write_bytes(recogniser_json(words))
    visit(page, f"{url}/?input=Open+files", "[data-testid=stFileUploader]")
    upload(page, folder / "ferry.json", write_sound(folder / "ferry.wav", samples))
    page.locator(".seek").wait_for()
    return below(page, ".stButtonGroup:has-text('Verbatim')", 430)


@picture
def adjudicate(page: Page, url: str, folder: Path) -> bytes:
    with RunningApp(folder / "team") as app:
        visit(page, f"{app.url}/adjudicate", "button:has-text('Try a sample project')")
        click(page, "Try a sample project")
        return top(page, 620)


@picture
def command_line(page: Page, url: str, folder: Path) -> bytes:
    return terminal(
        page,
        folder,
        'echo "Um, we sanded the, the deck on Monday, no, Tuesday." > talk.txt',
        "disfl detect talk.txt --to clean",
        "disfl detect talk.txt | tail -1",
    )


@picture
def pipelines(page: Page, url: str, folder: Path) -> bytes:
    (folder / "dictation.txt").write_text("book a table for six, sorry, eight people\nuh send it to to the printer\n")
    return terminal(
        page,
        folder,
        "cat dictation.txt",
        "cat dictation.txt | disfl detect - --lines --to clean",
        "python -c \"import disfl_core; print(disfl_core.clean('We, uh, we left very, very late.'))\"",
    )


@picture
def speed(page: Page, url: str, folder: Path) -> bytes:
    model = disfl_core.load()
    words = tuple(LONG_TURN.split())
    edited = [role in ("reparandum", "interregnum") for unit in model.detect(LONG_TURN).units for role in unit.roles]
    shown = (f"<s>{word}</s> " if is_cut else f"{word} " for word, is_cut in zip(words, edited, strict=True))
    marked = zip(shown, model.read_by_encoder(words), strict=True)
    return drawn(page, f"<div id=shown>{''.join(f'<mark>{one}</mark>' if read else one for one, read in marked)}</div>")


@picture
def glossary(page: Page, url: str, folder: Path) -> bytes:
    (talk,) = read_bytes(MARKED.encode(), "talk.dff")
    roles = "".join(f'<span class="{role}">{role}</span> &nbsp; ' for role in ("reparandum", "interregnum", "repair"))
    key = f'<div class="disfl" style="font-size: 15px">{roles}<span class="filler">filler</span></div>'
    return drawn(page, f"{drawing.STYLE}<div id=shown>{drawing.units_html(talk.units)}{key}</div>")


@picture
def architecture(page: Page, url: str, folder: Path) -> bytes:
    """From the rule that `make lint` checks. A box's width shows its lines of Python."""
    settings = tomllib.loads((HERE.parents[1] / "pyproject.toml").read_text("utf-8"))
    package = Path(disfl_core.__file__).parent

    def box(name: str) -> str:
        files = list((package / name).rglob("*.py")) or [package / f"{name}.py"]
        lines = sum(file.read_text("utf-8").count("\n") for file in files)
        return f'<span class="box" style="min-width: {lines // 9}px">{name}</span>'

    layers = settings["tool"]["importlinter"]["contracts"][0]["layers"]
    rows = "".join(f"<div>{''.join(map(box, layer.split(' | ')))}</div>" for layer in layers)
    return drawn(page, f'<div id=shown style="text-align: center">{rows}</div>')


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"only these, of {', '.join(PICTURES)}")
    parser.add_argument("--dark", type=Path, metavar="DIR", help="look at the dark theme: write them there")
    options = parser.parse_args()
    os.environ["LOGNAME"] = "annotator"  # the pages show this name
    with TemporaryDirectory() as scratch, RunningApp(Path(scratch, "workspace")) as running, new_page() as first:
        for name in options.names or PICTURES:
            context = first.context.browser.new_context(
                viewport={"width": WIDTH, "height": 1700}, color_scheme="dark" if options.dark else "light"
            )
            context.set_default_timeout(90_000)
            taken = PICTURES[name](context.new_page(), running.url, Path(scratch))
            ((options.dark or HERE) / f"{name}.png").write_bytes(taken)
            context.close()
            print(name, flush=True)
