import io
import tarfile
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from invented_talks import talk_text, talks_folder

import disfl_core
from disfl_core.cli import main
from disfl_core.corpora import fetching
from disfl_core.formats.archives import zipped
from disfl_core.inputs.registered import registered_corpora

CALL = b"sd          A.1 utt1:  We took [ the, + the ] kite. /\n\nb          B.2 utt1:  Right. /\n"
TABLE = b'caller,utterance_index,text\nA,1,"We took [ the, + the ] kite. /"\n'


def tarred(files, links=()):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
        for name, target in links:
            member = tarfile.TarInfo(name)
            member.type, member.linkname = tarfile.SYMTYPE, target
            archive.addfile(member)
    return buffer.getvalue()


RELEASE = tarred(
    {
        "sw00utt/sw_0001_2001.utt": CALL,
        "sw00utt/sw_0002_4601.utt": CALL,
        "doc/notes.txt": talk_text("notes", 400).encode(),
        "README": b"About it",
    }
)
HALF = RELEASE[: len(RELEASE) // 2]
# By path: the status, the stated length and the body.
ANSWERS = {
    "/whole": (200, len(RELEASE), RELEASE),
    "/no-length": (200, None, RELEASE),
    "/tables": (200, None, zipped([("swda/sw00utt/sw_0001_2001.utt.csv", TABLE), ("swda/swda-metadata.csv", b"a,b")])),
    "/moved": (302, 0, b""),
    "/gone": (404, 0, b""),
    "/cut": (200, len(RELEASE), HALF),
    "/cut-silently": (200, None, HALF),
    "/stalls": (200, len(RELEASE), HALF),
    "/web-page": (200, None, b"<html>Please sign in</html>"),
    "/huge": (200, 10**10, bytes(1 << 17)),
    "/something-else": (200, None, zipped([("talk.dff", talk_text("talk").encode())])),
}


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """It also stands in for the makers, so that no test can reach them."""
    asked, finished = [], threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            status, length, body = ANSWERS[self.path]
            self.send_response(status)
            self.send_header("Location", "/whole")
            if length is not None:
                self.send_header("Content-Length", str(length))
            self.end_headers()
            self.wfile.write(body)
            if self.path == "/stalls":
                finished.wait()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        running.url, running.asked = f"http://127.0.0.1:{running.server_port}", asked
        addresses = (f"{running.url}/gone", f"{running.url}/tables")
        monkeypatch.setitem(fetching.RELEASES, "swda", replace(fetching.RELEASES["swda"], addresses=addresses))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield running
        finished.set()
        running.shutdown()


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("path", ["/whole", "/no-length", "/moved"])
def test_a_fetched_corpus_is_unpacked_and_known_by_name(server, workspace, capsys, monkeypatch, path):
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    assert main(["corpus", "fetch", "swda", "--url", server.url + path]) == 0
    printed = capsys.readouterr()
    assert "non-commercial" in printed.err
    assert "only 2 of the corpus's 1,155 calls" in printed.err
    assert "Registered swda: 2 documents, 12 words" in printed.out
    assert files_in(workspace / "corpora" / "swda") == ["sw00utt/sw_0001_2001.utt", "sw00utt/sw_0002_4601.utt"]
    assert [one.name for one in disfl_core.read("swda", split="dev")] == ["sw_0002_4601"]
    assert main(["corpus", "fetch", "swda", "--yes"]) == 1
    assert "already a corpus called swda" in capsys.readouterr().err


@pytest.mark.parametrize("answer", ["", "\n", "no\n"])
def test_nothing_is_requested_until_the_terms_are_accepted(server, capsys, monkeypatch, answer):
    monkeypatch.setattr("sys.stdin", io.StringIO(answer))
    assert main(["corpus", "fetch", "swda"]) == 1
    assert "--yes" in capsys.readouterr().err
    assert server.asked == []


def test_the_second_address_is_tried_when_the_first_fails(server):
    assert main(["corpus", "fetch", "swda", "--yes"]) == 0
    assert server.asked == ["/gone", "/tables"]
    assert [len(one.units[0].repairs) for one in disfl_core.read("swda")] == [1]


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("/gone", "the server answered with status 404"),
        ("/cut", "the transfer broke off"),
        ("/stalls", "the transfer broke off"),
        ("/cut-silently", "the archive is damaged"),
        ("/web-page", "the archive is damaged"),
        ("/huge", "it is larger than the limit"),
        ("/something-else", "it does not hold the calls of swda"),
    ],
)
def test_a_failed_download_leaves_nothing_and_names_the_manual_way(server, workspace, capsys, monkeypatch, path, cause):
    if path == "/stalls":
        monkeypatch.setattr(fetching, "PATIENCE_SECONDS", 2)
    assert main(["corpus", "fetch", "swda", "--yes", "--url", server.url + path]) == 1
    complaint = capsys.readouterr().err
    assert f"{path}: {cause}" in complaint
    assert complaint.endswith("disfl corpus add FILE\n")
    assert files_in(workspace) == []


def test_a_folder_is_registered_where_it_is_and_never_deleted(tmp_path, capsys, monkeypatch):
    folder = talks_folder(tmp_path / "field notes", 2)
    monkeypatch.chdir(folder)
    assert main(["corpus", "add", "."]) == 0
    monkeypatch.chdir(tmp_path)
    assert main(["corpus", "list"]) == 0
    assert capsys.readouterr().out.endswith(f"field-notes\t2 documents, 390 words\t{folder}\n")
    assert len(disfl_core.read("field-notes")) == 2
    talks_folder(tmp_path / "field-notes", 1)
    assert len(disfl_core.read("field-notes")) == 1
    assert main(["corpus", "remove", "field-notes"]) == 0
    assert (registered_corpora(), len(files_in(folder))) == ({}, 2)


@pytest.mark.parametrize("packed", [False, True])
def test_of_treebank_3_each_call_is_taken_once(tmp_path, workspace, packed):
    files = {
        "treebank_3/dysfl/dff/swbd/2/sw2001.dff": talk_text("one").encode(),
        "treebank_3/dysfl/dff/swbd/4/sw4601.dff": talk_text("two").encode(),
        "treebank_3/dysfl/dps/swbd/2/sw2001.dps": b"SpeakerA1/SYM ./.\nwe/PRP left/VBD E_S\n",
        "treebank_3/docs/guide.txt": b"How to read these files.",
    }
    path = tmp_path / ("release.tgz" if packed else "release")
    for name, data in {"": tarred(files)}.items() if packed else files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(data)
    assert main(["corpus", "add", str(path)]) == 0
    assert [one.name for one in disfl_core.read("treebank-3")] == ["sw2001", "sw4601"]
    assert main(["corpus", "remove", "treebank-3"]) == 0
    assert (files_in(workspace), path.exists()) == ([], True)


@pytest.mark.parametrize("member", ["../../out.dff", "a/../../../out.dff", "{tmp}/out.dff", "..\\..\\out.dff"])
def test_an_archive_cannot_write_outside_its_folder(tmp_path, capsys, member):
    files = {"good.dff": talk_text("good").encode(), member.format(tmp=tmp_path): talk_text("out").encode()}
    (tmp_path / "talks.tgz").write_bytes(tarred(files))
    assert main(["corpus", "add", str(tmp_path / "talks.tgz")]) == 1
    assert "would land outside" in capsys.readouterr().err
    assert files_in(tmp_path) == ["talks.tgz"]


def test_links_are_not_unpacked(tmp_path, workspace):
    (tmp_path / "talks.tgz").write_bytes(tarred({"a/good.dff": talk_text("good").encode()}, [("a", str(tmp_path))]))
    assert main(["corpus", "add", str(tmp_path / "talks.tgz")]) == 0
    assert files_in(tmp_path) == ["talks.tgz", "workspace/corpora/talks.json", "workspace/corpora/talks/a/good.dff"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["add", "absent"], "No such file"),
        (["add", "empty.dff"], "none of its files can be read"),
        (["add", "empty.dff", "--name", "../up"], "cannot name a corpus"),
        (["remove", ".."], "there is no corpus '..'"),
        (["fetch", "swda", "--yes", "--url", "swda.zip"], "not an http or https address"),
    ],
)
def test_a_mistake_is_named(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.dff").touch()
    assert main(["corpus", *arguments]) == 1
    assert message in capsys.readouterr().err
