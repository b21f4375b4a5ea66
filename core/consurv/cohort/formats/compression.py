"""Compressed files, unpacked no further than the limit."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable
from typing import IO, Any

from consurv.cohort.formats import limits
from consurv.errors import InputError

_STREAMS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\0": lzma.open,
}
_WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype"}
_DAMAGE = (OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError)


def unpack(data: bytes) -> bytes:
    """The file inside a gzip, bzip2, xz or zip file. Any other, and a workbook, stays as it is."""
    try:
        for magic, opener in _STREAMS.items():
            if data.startswith(magic):
                return _measured(lambda: opener(io.BytesIO(data)))  # noqa: B023
        return _unzip(data) if data.startswith(b"PK\x03\x04") else data
    except InputError:
        raise
    except (*_DAMAGE, zipfile.BadZipFile):
        raise InputError(
            "The file cannot be unpacked: it is damaged, cut short or locked with a password. "
            "Save or download it again."
        ) from None


def _unzip(data: bytes) -> bytes:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.check_unpacked_size(sum(member.file_size for member in archive.infolist()))
        if _WORKBOOK_PARTS & set(archive.namelist()):
            return data
        files = [name for name in archive.namelist() if name[-1:] != "/" and "__MACOSX" not in name]
        if len(files) != 1:
            raise InputError(f"The zip file holds {len(files)} files. Unpack it and choose one.")
        return _measured(lambda: archive.open(files[0]))


def _measured(open_stream: Callable[[], IO[bytes]]) -> bytes:
    """Unpack once to measure and once to keep, so that a refusal costs no memory."""
    size = 0
    with open_stream() as stream:
        while block := stream.read(2**22):
            size += len(block)
            limits.check_unpacked_size(size)
    with open_stream() as stream:
        return stream.read(size)
