import io
import tracemalloc

import openpyxl
import pytest
from format_checks import corrected, markup, passages, read, times, turns, with_repeats, written

from disfl_core.errors import DisflError
from disfl_core.formats import write_bytes
from disfl_core.formats.archives import members, zipped
from disfl_core.formats.prose.text import from_text
from disfl_core.formats.questions import Ambiguous

SPOKEN = [("007", "NA"), ("None", "the the café, shut"), ("007", "007")]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "file"),
    [
        ('speaker,text\n007,NA\nNone,"the the café, shut"\n007,007\n', "a.csv"),
        ("Speaker;Text\r\n007;NA\r\nNone;the the café, shut\r\n007;007".encode("cp1252"), "A.CSV"),
        ("speaker\ttext\r007\tNA\rNone\tthe the café, shut\r007\t007\r".encode("utf-16"), "a.tsv"),
        ("\ufeffsep=;\nspeaker;text\n007;NA\nNone;the the café, shut\n007;007\n", "a.csv"),
        ("Transcript\n\nid; Speaker Name ;Utterance\n1;007;NA\n;;\n\n2;None;the the café, shut\n3;007;007\n", "a.csv"),
        ('speaker, text, n\n007, NA, 1\nNone, "the the café, shut", 2\n007, 007, 3\n', "spaced.csv"),
        ("speaker,text\n007,NA\nNone,the the café, shut\n007,007\n", "unquoted.csv"),
        (workbook(Talk=[["Kitchen talk"], [], ["speaker", "text"], *SPOKEN[:2], [], SPOKEN[2]], Empty=[]), "a.xlsx"),
    ],
)
def test_tables_as_people_save_them_give_the_same_words(content, file):
    assert turns(read(content, file)) == SPOKEN


def test_one_column_needs_no_header():
    assert passages(read("Okay\nwe we left\n", "a.csv")) == ["Okay", "we we left"]
    assert passages(read("text\nOkay\nwell, we left\n", "a.csv")) == ["Okay", "well, we left"]
    assert passages(read("text\nyes,no\nwell we left\n", "a.csv")) == ["yes,no", "well we left"]


def test_a_tsv_need_not_quote_its_quotes():
    assert passages(read('id\ttext\n1\t"Stop he said\n2\t"Go" I said\n', "a.tsv")) == ['"Stop he said', '"Go" I said']


def test_an_unclosed_quote_is_refused_at_its_line():
    with pytest.raises(DisflError, match=r"a\.csv:3: a quoted cell"):
        read('id,text\n1,fine\n2,"oops\n3,more\n', "a.csv")


def test_an_unnamed_text_column_is_asked_for():
    table = "id,prompt,reply,by\n1,say it,we we left,Ana\n"
    with pytest.raises(Ambiguous, match="--text-column from 'prompt', 'reply', 'by'"):
        read(table, "a.csv")
    assert turns(read(table, "a.csv", text_column="reply", speaker_column="4")) == [("Ana", "we we left")]
    with pytest.raises(Ambiguous, match="no column 'replies'"):
        read(table, "a.csv", text_column="replies")


def test_a_table_without_a_header_keeps_its_first_row():
    assert passages(read("Ana,Hello\nBo,We we left.\nAna,Why\n", "a.csv", text_column="2"))[0] == "Hello"


def test_rows_run_on_only_when_times_say_so():
    assert passages(read("text\nand so\nso we left\n", "a.csv")) == ["and so", "so we left"]
    timed = read("start;end;text\n0,5;1,5;and so\n0:02;0:03;so we left\n", "a.csv")
    assert (passages(timed), times(timed)) == (["and so so we left"], [(0.5, 1.5), (2, 3)])
    assert times(read("start\tend\ttext\n500\t1500\thello\n", "whisper.tsv")) == [(0.5, 1.5)]


def test_the_same_table_comes_back_with_columns_added():
    labelled = with_repeats(read('Talk\r\nid;text;note\r\n007;The the end;"a\nb"\r\n\r\nNA;;=1\r\n', "a.csv"))
    output = written(labelled, "csv")
    assert output == (
        "Talk\r\nid;text;note;disfl_clean;disfl_markup;disfl_repairs;disfl_types\r\n"
        '007;The the end;"a\nb";The end;[ The + the ] end /;1;repetition\r\n\r\nNA;;=1;;;;\r\n'
    )
    again = read(output, "a.csv")
    assert markup(again) == markup(labelled)
    assert written(again, "csv") == output


def test_a_corrected_word_reaches_the_table():
    output = written(corrected(with_repeats(read("text\nthe the and\n", "a.csv")), "and", "end"), "csv")
    assert markup(read(output, "a.csv")) == ["[ the + the ] end /"]


def test_markup_that_no_longer_fits_the_text_is_not_believed():
    transcript = read("text,disfl_markup\nnew words,[ the + the ] end /\n", "a.csv")
    assert not transcript.labelled
    assert "does not match" in str(transcript.problems[0])


def test_words_never_become_formulas():
    transcript = with_repeats(from_text("=1+1 is is two"))
    assert ",'=1+1 is is two,'=1+1 is two," in written(transcript, "csv")
    assert passages(read(written(transcript, "csv"), "a.csv")) == ["=1+1 is is two"]
    sheet = openpyxl.load_workbook(io.BytesIO(write_bytes([transcript], "xlsx"))).active
    assert (sheet["E2"].value, sheet["E2"].data_type) == ("=1+1 is is two", "s")


def test_a_workbook_keeps_its_other_sheets_and_formulas():
    data = workbook(Sums=[["=1+1"]], Talk=[["text", "n"], ["we we left", 7]])
    book = openpyxl.load_workbook(io.BytesIO(write_bytes([with_repeats(read(data, "a.xlsx"))], "xlsx")))
    assert book["Sums"]["A1"].value == "=1+1"
    assert [cell.value for cell in book["Talk"][2]] == [
        "we we left",
        7,
        "we left",
        "[ we + we ] left /",
        1,
        "repetition",
    ]


@pytest.mark.parametrize(
    "table",
    [
        "who said it,start,end,text\nIda,0,2,we took the\nTom,2,4,the bus\n",
        "Ida,0,2,we took the\nTom,2,4,the bus\n",
        "text,from,to,voice\nwe took the,0.0,2.0,Ida\nthe bus,2.0,4.0,Tom\n",
        "text,Start (ms),End (ms),speaker_no\nwe took the,0,2000,Ida\nthe bus,2000,4000,Tom\n",
    ],
)
def test_speakers_and_times_are_known_by_their_values(table):
    transcript = read(table, "a.csv")
    assert (turns(transcript), times(transcript)) == ([("Ida", "we took the"), ("Tom", "the bus")], [(0, 2), (2, 4)])


def test_two_columns_that_could_be_the_speakers_are_asked_about():
    with pytest.raises(Ambiguous, match="--speaker-column from 'side', 'mood', 'none'"):
        read("side,mood,start,end,text\nleft,calm,0,1,we took the\nright,cross,1,2,the bus\n", "a.csv")


@pytest.mark.parametrize("rows", ["a,9,10,we took the\na,0,1,the bus", "a,0,1,we took the\nb,1,2,the bus"])
def test_rows_of_two_recordings_are_not_joined(rows):
    assert passages(read(f"file,start,end,text\n{rows}\n", "a.csv")) == ["we took the", "the bus"]


@pytest.mark.parametrize(("row", "unit"), [("1500,3000", "milliseconds"), ("00:00:01:12,00:00:03:00", "24fps")])
def test_an_unclear_unit_of_time_is_asked_for(row, unit):
    table = f"start,end,text\n{row},we left\n"
    with pytest.raises(Ambiguous, match=f"--time-unit from.*{unit}"):
        read(table, "a.csv")
    assert times(read(table, "a.csv", time_unit=unit)) == [(1.5, 3)]


def test_no_row_vanishes():
    assert len(passages(read("so we left\nit rained\nUtterance\nwe came home\n", "a.csv"))) == 4
    assert len(turns(read('who\ttext\nIda\t"we left\nTom\tand came home"\nIda\tyes\n', "a.tsv"))) == 3
    assert "we left" in str(read("who,text,code\nIda,Yes, we left\n", "a.csv").problems[0])
    assert "'More' is not read" in str(
        read(workbook(Talk=[["text"], ["yes"]], More=[["and so we left"]]), "a.xlsx").problems[0]
    )


def with_sheet_xml(data, old, new):
    return zipped((name, part.replace(old, new) if "sheet1" in name else part) for name, part in members(data, "a"))


def test_a_workbook_keeps_saved_values_and_merged_cells():
    data = with_sheet_xml(workbook(Talk=[["n", "text"], ["=2+2", "we we left"]]), b"</f><v></v>", b"</f><v>4</v>")
    data = with_sheet_xml(data, b"</sheetData>", b'</sheetData><mergeCells><mergeCell ref="B2:D2"/></mergeCells>')
    output = write_bytes([with_repeats(read(data, "a.xlsx"))], "xlsx")
    sheet = openpyxl.load_workbook(io.BytesIO(output), data_only=True).active
    assert (sheet["A2"].value, sheet["E1"].value, sheet["E2"].value) == (4, "disfl_clean", "we left")


def test_a_far_cell_costs_no_memory():
    data = workbook(Talk=[{1: "text", 16_000: "far"}, *[["we left"]] * 300])
    tracemalloc.start()
    transcript = read(data, "a.xlsx")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert transcript.word_count == 600 and peak < 10_000_000


def test_two_likely_sheets_are_asked_about():
    data = workbook(Monday=[["text"], ["one"]], Tuesday=[["text"], ["two"]])
    with pytest.raises(Ambiguous, match="--sheet from 'Monday', 'Tuesday'"):
        read(data, "a.xlsx")
    assert passages(read(data, "a.xlsx", sheet="Tuesday")) == ["two"]
