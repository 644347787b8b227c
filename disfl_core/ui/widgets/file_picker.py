"""Open uploaded files, or a path on this machine, as the corpus that all pages share."""

from pathlib import Path, PurePath
from typing import Any

import streamlit as st

from disfl_core.errors import DisflError
from disfl_core.formats.limits import MAX_FILE_BYTES, MEGABYTE
from disfl_core.inputs.choices import Choice
from disfl_core.inputs.corpus import InputFile, corpus_files, transcripts_among
from disfl_core.inputs.registered import path_or_corpus, registered_corpora
from disfl_core.inputs.selection import Selection
from disfl_core.ui import state
from disfl_core.ui.access import may_read_server_paths
from disfl_core.ui.widgets.file_preview import show_preview, summary
from disfl_core.ui.widgets.messages import literal, show_error, show_problems

_FORMATS_HELP = (
    "Plain text, Word, CSV, TSV, Excel, WebVTT, SRT, Whisper JSON, CHAT, TextGrid, ELAN, .dff, .dps, SwDA, "
    "CoNLL-U, AMI, .conll and JSON Lines. Give several files, a folder or a zip at once."
)
_SHOWN_FAILURES = 8
_ALL_FILES = "all"


def file_picker(preview: bool = True) -> state.Corpus | None:
    """Draw the controls, and return the open corpus."""
    _inputs()
    selection = current_selection()
    if selection and st.session_state.pop("picker_changed", False):
        _read(selection)
    corpus = state.corpus()
    if selection and (corpus.key if corpus else None) != st.session_state.get("picker_opened"):
        selection = st.session_state["picker_selection"] = None  # a page has opened something else
    if selection:
        _failures(selection)
        _question(selection)
    if corpus and not corpus.is_sample:
        _open_files(corpus, selection, preview)
    return corpus


def _key(name: str) -> str:
    """A new key empties a widget, so each choice of files starts with fresh ones."""
    return f"picker_{name}_{st.session_state.get('picker_round', 0)}"


def _fresh_value(key: str) -> Any:
    """None for a widget of an earlier round: a click during a slow run makes the browser send its value again."""
    return st.session_state.get(key) if key.endswith(f"_{st.session_state.get('picker_round', 0)}") else None


def _changed() -> None:
    st.session_state["picker_changed"] = True
    st.session_state["picker_round"] = st.session_state.get("picker_round", 0) + 1


def current_selection() -> Selection | None:
    return st.session_state.get("picker_selection")


def reopen(selection: Selection | None) -> None:
    """The next `file_picker` reads these files and makes them the corpus. None closes the open ones."""
    st.session_state["picker_selection"] = selection
    state.set_corpus(None)
    _changed()


def _take_uploads(key: str, is_folder: bool) -> None:
    if uploads := _fresh_value(key):
        files = [InputFile(upload.name, upload.getvalue) for upload in uploads]
        title = PurePath(files[0].name).parts[0] if is_folder or len(files) == 1 else f"{len(files):,} files"
        files = transcripts_among(files) if is_folder else files
        reopen(Selection(title, files, [] if files else [DisflError(f"{title}: the folder holds no transcript files")]))


def selection_at(path: str | Path, title: str = "") -> Selection:
    failures: list[DisflError] = []
    files = map(InputFile.at, corpus_files([path], on_failure=failures.append))
    selection = Selection(title or Path(path).name or str(path), files, failures)
    selection.path = None if failures else str(path_or_corpus(path).absolute())
    return selection


def _take_path(key: str) -> None:
    # File managers copy a path in quotes.
    if typed := (_fresh_value(key) or "").strip().strip("\"'"):
        reopen(selection_at(typed))


def _take_registered(key: str) -> None:
    if corpus := registered_corpora().get(_fresh_value(key) or ""):
        reopen(selection_at(corpus.path, corpus.name))


def _inputs() -> None:
    uploads, others = st.columns([3, 2], vertical_alignment="bottom")
    with others.container(gap="xsmall"):
        row = st.container(horizontal=True, vertical_alignment="bottom")
        if may_read_server_paths():
            row.text_input(
                "Or a file or folder on this machine",
                key=_key("path"),
                placeholder="Type a path and press Enter",
                on_change=_take_path,
                args=(_key("path"),),
            )
        if corpora := registered_corpora():
            row.selectbox(
                "Or a registered corpus",
                list(corpora),
                index=None,
                key=_key("registered"),
                placeholder="Choose one",
                on_change=_take_registered,
                args=(_key("registered"),),
            )
        is_folder = st.toggle("Upload a whole folder", key="picker_folder")
    key = _key("folder_upload" if is_folder else "upload")
    uploads.file_uploader(
        "Transcripts",
        accept_multiple_files="directory" if is_folder else True,
        key=key,
        help=_FORMATS_HELP,
        max_upload_size=MAX_FILE_BYTES // MEGABYTE,
        on_change=_take_uploads,
        args=(key, is_folder),
    )


def _read(selection: Selection) -> None:
    st.session_state["picker_changed"] = True  # until the end, since a click can cut this run short
    bar = st.empty()
    for done, total in selection.read():
        if done % max(1, total // 50) == 0:
            bar.progress(done / total, f"Reading file {done + 1:,} of {total:,}…")
    bar.empty()
    transcripts = selection.transcripts
    state.set_corpus(
        state.Corpus(selection.title, transcripts, selection.key, selection.split) if transcripts else None
    )
    st.session_state["picker_opened"] = selection.key if transcripts else None
    st.session_state["picker_changed"] = False


def _failures(selection: Selection) -> None:
    failures = selection.failures
    if len(failures) == 1:
        show_error(failures[0])
    elif failures:
        lines = [f"- {literal(failure)}" for failure in failures[:_SHOWN_FAILURES]]
        lines += [f"- and {len(failures) - len(lines):,} more"] * (len(failures) > len(lines))
        st.error("\n".join([f"{len(failures):,} files could not be read.", *lines]))


def _answer(selection: Selection, choice: Choice, key: str) -> None:
    if value := _fresh_value(key):
        selection.answer(choice, value if choice.takes_several else [value])
        _changed()


def _choice_widget(selection: Selection, choice: Choice, at_once: bool = True) -> None:
    key = _key(choice.option)
    on_change = (lambda: _answer(selection, choice, key)) if at_once else None
    if choice.takes_several:
        st.multiselect(choice.label, choice.choices, choice.chosen, key=key, on_change=on_change)
    else:
        index = choice.choices.index(choice.chosen[0]) if choice.chosen else None
        st.selectbox(choice.label, choice.choices, index, key=key, on_change=on_change)


def _question(selection: Selection) -> None:
    if not (questions := selection.questions):
        return
    asked = questions[0]
    choice = Choice(asked.option, asked.question, asked.choices)
    alike = sum((other.option, other.choices) == (asked.option, asked.choices) for other in questions[1:])
    with st.container(border=True, gap="xsmall"):
        others = f" and {alike:,} more like it" if alike else ""
        later = len(questions) - 1 - alike
        rest = f" &ensp; :gray[{later:,} more to ask about]" if later else ""
        st.markdown(f"**{literal(PurePath(asked.file).name)}**{others}: {literal(asked.cause)}.{rest}")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            # The only file's tiers can still be changed once it is open, so its first answer need not be the last.
            waits = choice.takes_several and selection.size > 1
            _choice_widget(selection, choice, at_once=not waits)
            if waits:
                st.button("Read these tiers", on_click=_answer, args=(selection, choice, _key(choice.option)))
            st.button("Skip", key="picker_skip", help="Leave it unread", on_click=_skip, args=(selection,))


def _skip(selection: Selection) -> None:
    selection.skip_first_question()
    _changed()


def _choose_split(selection: Selection, key: str) -> None:
    if chosen := _fresh_value(key):
        selection.split = chosen if chosen in selection.split_sizes else None
        _changed()


def _open_files(corpus: state.Corpus, selection: Selection | None, preview: bool) -> None:
    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{literal(corpus.title)}** &ensp; :gray[{summary(corpus.transcripts)}]", width="stretch")
            st.button("Close", key="picker_close", help="Close these files", on_click=reopen, args=(None,))
        if selection and selection.split_sizes and max(selection.split_sizes.values()) < selection.size:
            sizes = {_ALL_FILES: selection.size, **selection.split_sizes}
            st.segmented_control(
                "Switchboard split",
                list(sizes),
                default=selection.split or _ALL_FILES,
                format_func=lambda name: f"{name} ({sizes[name]:,})",
                required=True,
                key=_key("split"),
                label_visibility="collapsed",
                on_change=_choose_split,
                args=(selection, _key("split")),
            )
        if selection and selection.choices:
            with st.container(horizontal=True):
                for choice in selection.choices:
                    _choice_widget(selection, choice)
        show_problems([problem for transcript in corpus.transcripts for problem in transcript.problems])
        if preview:
            show_preview(corpus.transcripts[0], with_name=len(corpus.transcripts) > 1)
