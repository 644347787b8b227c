import io

import openpyxl
import pytest
from format_checks import corrected, markup, passages, read, times, turns, with_repeats, written

from disfl_core.errors import DisflError
from disfl_core.formats import write_bytes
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


def test_two_likely_sheets_are_asked_about():
    data = workbook(Monday=[["text"], ["one"]], Tuesday=[["text"], ["two"]])
    with pytest.raises(Ambiguous, match="--sheet from 'Monday', 'Tuesday'"):
        read(data, "a.xlsx")
    assert passages(read(data, "a.xlsx", sheet="Tuesday")) == ["two"]
