"""The files inside zip and tar archives. Nothing is unpacked to disk."""

import io
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator

from disfl_core.errors import DisflError
from disfl_core.formats.limits import MAX_FILE_BYTES, check_unpacked

ARCHIVE_SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz")
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, OSError, RuntimeError, ValueError)


def is_archive(file: str) -> bool:
    return file.lower().endswith(ARCHIVE_SUFFIXES)


def members(data: bytes, file: str, wanted: Callable[[str], bool] = bool) -> list[tuple[str, bytes]]:
    """The path and content of each wanted file, in order of path."""
    unpack = _zip_members if data.startswith(b"PK") else _tar_members
    try:
        return sorted(unpack(data, file, wanted))
    except _DAMAGE as error:
        raise DisflError(f"{file}: the archive is damaged, or needs a password") from error


def _zip_members(data: bytes, file: str, wanted: Callable[[str], bool]) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        listed = [member for member in archive.infolist() if not member.is_dir() and wanted(member.filename)]
        check_unpacked(sum(member.file_size for member in listed), len(listed), file)
        for member in listed:
            # Reading by the stated size bounds memory even where that size is false.
            with archive.open(member) as stream:
                yield member.filename, stream.read(member.file_size)


def _tar_members(data: bytes, file: str, wanted: Callable[[str], bool]) -> Iterator[tuple[str, bytes]]:
    size = 0
    with tarfile.open(fileobj=io.BytesIO(data)) as archive:
        for count, member in enumerate(archive, 1):
            # A tar has no index, so even a member that is passed over has to be unpacked.
            size += member.size
            check_unpacked(size, count, file)
            if member.isfile() and wanted(member.name) and (stream := archive.extractfile(member)):
                yield member.name, stream.read()


def check_office_file(data: bytes, file: str, kind: str) -> None:
    """A .docx or .xlsx is a zip, which its library would unpack whatever its size."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            parts = archive.infolist()
    except _DAMAGE as error:
        raise DisflError(f"{file}: this is not {kind}, or it is damaged or needs a password") from error
    check_unpacked(sum(part.file_size for part in parts), len(parts), file, MAX_FILE_BYTES)


def zipped(files: Iterable[tuple[str, bytes]]) -> bytes:
    """The same files always give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files:
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o644 << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()
