"""Open uploaded files, or a path on this machine, as the corpus that all pages share."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any

import streamlit as st

from disfl_core.errors import DisflError
from disfl_core.formats.limits import MAX_FILE_BYTES, MEGABYTE
from disfl_core.inputs.choices import Choice
from disfl_core.inputs.corpus import InputFile, corpus_files, transcripts_among
from disfl_core.inputs.registered import path_or_corpus, registered_corpora
from disfl_core.inputs.selection import Selection
from disfl_core.paths import write_whole
from disfl_core.recordings.pairing import SoundFile, is_recording
from disfl_core.transcript.words import counted
from disfl_core.ui import place, state
from disfl_core.ui.access import may_read_server_paths
from disfl_core.ui.widgets.file_preview import show_preview, summary
from disfl_core.ui.widgets.messages import literal, show_error, show_problems
from disfl_core.workspace import current_workspace

_FORMATS_HELP = (
    "Plain text, Word, tables, captions, a recogniser's JSON, CHAT, SALT, TextGrid, ELAN, and annotated corpora. "
    "Give several files, a folder or a zip at once. A recording goes with the transcript that has its name."
)
_SHOWN_FAILURES = 8
_ALL_FILES = "all"


def file_picker(preview: bool = True, *, compact: bool = False) -> state.Corpus | None:
    """Draw the controls, and return the open corpus. If `compact`, the controls fold away while files are open."""
    controls = st.container(key="picker_controls")
    with st.container(key="picker_progress"):
        if waiting := st.session_state.get("picker_waiting"):
            _read(waiting)
    selection, corpus = current_selection(), state.corpus()
    if not (compact and corpus):
        with controls:
            _inputs()
    _failures(st.session_state.get("picker_refused") or (selection.failures if selection else []))
    if selection:
        _question(selection)
    if corpus and not corpus.is_sample:
        _open_files(corpus, selection, preview, compact)
    return corpus


def reopen_linked_files() -> None:
    """Files that were opened by their path outlive a restart of the server. For the others, say that they are gone."""
    if not (token := place.take_lost_token()):
        return
    is_whole = False
    if may_read_server_paths():
        with suppress(OSError, ValueError, KeyError):
            saved = json.loads(_bookmark(token).read_bytes())
            selection = selection_at(saved["path"])
            selection.split, is_whole = saved["split"], saved["whole"]
            _read(selection)
    if not is_whole:
        st.info("This link was made with files or text that are no longer open. Open them again to get this view back.")


def _bookmark(token: str) -> Path:
    return current_workspace().bookmarks / f"{hashlib.sha256(token.encode()).hexdigest()[:16]}.json"


def bookmark_open_path() -> None:
    """Note on disk which path the present link stands for."""
    selection, token = current_selection(), place.token()
    if selection and selection.path and st.session_state.get("picker_bookmarked") != token:
        st.session_state["picker_bookmarked"] = token
        saved = {"path": selection.path, "split": selection.split, "whole": not place.held("systems")}
        with suppress(OSError):
            current_workspace().make(_bookmark(token).parent)
            write_whole(_bookmark(token), json.dumps(saved).encode())


def _key(name: str) -> str:
    """A new key empties a widget, so each choice of files starts with fresh ones."""
    return f"picker_{name}_{st.session_state.get('picker_round', 0)}"


def _fresh_value(key: str) -> Any:
    """None for a widget of an earlier round: a click during a slow run makes the browser send its value again."""
    return st.session_state.get(key) if key.endswith(f"_{st.session_state.get('picker_round', 0)}") else None


def current_selection() -> Selection | None:
    return place.held("selection")


def reopen(selection: Selection | None) -> None:
    """The next `file_picker` reads these files and makes them the corpus. None closes the open ones."""
    round_after = st.session_state.get("picker_round", 0) + 1
    st.session_state.update(picker_waiting=selection, picker_refused=None, picker_round=round_after)
    if selection is None:
        state.set_corpus(None)


def _take_uploads(key: str, is_folder: bool) -> None:
    if not (uploads := _fresh_value(key)):
        return
    recordings = [SoundFile.uploaded(upload.name, upload) for upload in uploads if is_recording(upload.name)]
    files = [InputFile(upload.name, upload.getvalue) for upload in uploads if not is_recording(upload.name)]
    title = PurePath(uploads[0].name).parts[0] if is_folder else files[0].name if len(files) == 1 else ""
    files = transcripts_among(files) if is_folder else files
    if recordings and not files and (selection := current_selection()):
        # The only transcript takes the only recording, so there a new one replaces the old.
        earlier = selection.recordings if len(selection.transcripts) > 1 else []
        selection.recordings = [*earlier, *recordings]
    elif files:
        selection = Selection(title, files)
        selection.recordings = recordings
    else:
        cause = "the folder holds no transcript files" if is_folder else "open this recording with its transcript"
        selection = Selection(title, [], [DisflError(f"{title or recordings[0].name}: {cause}")])
    reopen(selection)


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
        "Transcripts, and their recordings",
        accept_multiple_files="directory" if is_folder else True,
        key=key,
        help=_FORMATS_HELP,
        max_upload_size=MAX_FILE_BYTES // MEGABYTE,
        on_change=_take_uploads,
        args=(key, is_folder),
    )


def _read(selection: Selection) -> None:
    """Files that give nothing leave the open ones open."""
    bar = st.empty()
    for done, total in selection.read():
        if done % max(1, total // 50) == 0:
            bar.progress(done / total, f"Reading file {done + 1:,} of {total:,}…")
    bar.empty()
    transcripts = selection.transcripts
    if transcripts or selection.questions or selection is current_selection():
        title = selection.title or counted(selection.files_read, "file")
        state.set_corpus(state.Corpus(title, transcripts, selection.key, selection.split) if transcripts else None)
        place.hold("selection", selection, selection.key)
    else:
        st.session_state["picker_refused"] = selection.failures
    st.session_state["picker_waiting"] = None  # only now, since a click can cut this run short
    bookmark_open_path()
    place.write_link()


def _failures(failures: list[DisflError]) -> None:
    if len(failures) == 1:
        show_error(failures[0])
    elif failures:
        lines = [f"- {literal(failure)}" for failure in failures[:_SHOWN_FAILURES]]
        if len(failures) > len(lines):
            lines.append(f"- and {len(failures) - len(lines):,} more")
        st.error("\n".join([f"{len(failures):,} files could not be read.", *lines]))


def _answer(selection: Selection, choice: Choice, key: str) -> None:
    if value := _fresh_value(key):
        selection.answer(choice, value if choice.takes_several else [value])
        reopen(selection)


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
    reopen(selection)


def _choose_split(selection: Selection, key: str) -> None:
    if chosen := _fresh_value(key):
        selection.split = chosen if chosen in selection.split_sizes else None
        reopen(selection)


def _say_reviewed(selection: Selection, key: str) -> None:
    if (is_reviewed := _fresh_value(key)) is not None:
        selection.set_reviewed(is_reviewed)
        reopen(selection)


def _reviewed_checkbox(corpus: state.Corpus, selection: Selection) -> None:
    if selection.is_reviewed or corpus.has_suggestions:
        st.checkbox(
            "A person has reviewed these labels",
            selection.is_reviewed,
            key=_key("reviewed"),
            help="The files call them a model's suggestions, which are never scored against or trained on.",
            on_change=_say_reviewed,
            args=(selection, _key("reviewed")),
        )


def _unpaired_recordings(selection: Selection) -> None:
    used = {file.path for file in selection.paired_recordings() if file} if selection.recordings else set()
    if names := [file.name for file in selection.recordings if file.path not in used]:
        st.warning(literal(f"Not used: {', '.join(names[:_SHOWN_FAILURES])}. A recording needs its transcript's name."))


def _open_files(corpus: state.Corpus, selection: Selection | None, preview: bool, compact: bool) -> None:
    with st.container(border=not compact, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{literal(corpus.title)}** &ensp; :gray[{summary(corpus.transcripts)}]", width="stretch")
            if compact:
                with st.popover("Open others"), st.container(width=660):
                    _inputs()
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
        if selection:
            _reviewed_checkbox(corpus, selection)
            _unpaired_recordings(selection)
        show_problems([problem for transcript in corpus.transcripts for problem in transcript.problems])
        if preview:
            show_preview(corpus.transcripts[0], with_name=len(corpus.transcripts) > 1)
