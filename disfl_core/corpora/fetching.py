"""Download a corpus from its makers. This is never done unasked."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import requests

from disfl_core import __version__
from disfl_core.corpora.registry import add_corpus
from disfl_core.errors import DisflError
from disfl_core.formats.limits import check_size
from disfl_core.inputs.corpus import OnFailure
from disfl_core.inputs.registered import Registered
from disfl_core.progress import Progress, no_progress

PATIENCE_SECONDS = 30.0
_CHUNK_BYTES = 1 << 16


@dataclass(frozen=True)
class Release:
    title: str
    terms: str
    addresses: tuple[str, ...]
    calls: int


RELEASES = {
    "swda": Release(
        "The Switchboard Dialog Act Corpus (Jurafsky, Shriberg and Biasca 1997)",
        "Its makers offer it for research. You may not redistribute it. Its disfluency labels are a preliminary "
        "version of the Penn Treebank's, which work that uses them must acknowledge. Christopher Potts's edition, at "
        "the second address, is under CC BY-NC-SA 3.0. A model trained on it is for non-commercial use only.",
        (
            "https://web.stanford.edu/~jurafsky/swb1_dialogact_annot.tar.gz",
            "https://github.com/cgpotts/swda/raw/master/swda.zip",
        ),
        1155,
    )
}


def fetch_corpus(
    release: str, name: str, addresses: Sequence[str], on_failure: OnFailure, *, progress: Progress = no_progress
) -> Registered:
    """From the first address that gives the corpus."""
    for address in addresses:
        with TemporaryDirectory(prefix="disfl-") as scratch:
            # The suffix only says that this is an archive; its kind is told from its content.
            archive = Path(scratch, "download.tar")
            try:
                _download(address, archive, progress)
                return add_corpus(
                    archive, name, on_failure, progress=progress, terms=RELEASES[release].terms, release=release
                )
            except DisflError as error:
                cause = str(error).removeprefix(f"{archive}: ").removeprefix(f"{archive.name}: ")
                on_failure(DisflError(f"{address}: {cause}"))
    raise DisflError(
        f"could not fetch {release}; download {' or '.join(RELEASES[release].addresses)} with a browser, "
        "and then run: disfl corpus add FILE"
    )


def _download(address: str, archive: Path, progress: Progress) -> None:
    headers = {"User-Agent": f"disfl/{__version__}", "Accept-Encoding": "identity"}
    arrived = 0
    try:
        with requests.get(address, headers=headers, stream=True, timeout=PATIENCE_SECONDS) as response:
            if not response.ok:
                raise DisflError(f"the server answered with status {response.status_code}")
            stated = response.headers.get("Content-Length", "")
            total = int(stated) if stated.isdecimal() else None
            with archive.open("wb") as file:
                for chunk in response.iter_content(_CHUNK_BYTES):
                    arrived += file.write(chunk)
                    check_size(max(arrived, total or 0), archive.name)
                    progress("Downloading", arrived / total if total else 0)
    except requests.RequestException as error:
        raise DisflError(_cause(error, started=archive.exists())) from error


def _cause(error: requests.RequestException, started: bool) -> str:
    if started:
        return "the transfer broke off"
    if isinstance(error, requests.exceptions.SSLError):
        return "the secure connection failed, perhaps over the server's certificate"
    if isinstance(error, ValueError):
        return "this is not an http or https address"
    return "the server did not answer in time" if isinstance(error, requests.Timeout) else "cannot reach the server"
