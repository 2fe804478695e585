"""Plain, gzipped and zipped files, opened within the size limits."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, cast

from graphsweep.errors import InputError

MIB = 2**20
MAX_BYTES = 8192 * MIB
MAX_LINE = MIB
BLOCK_CHARACTERS = MAX_LINE
MAX_NESTING = 32
MAX_DECLARED_NODES = 50_000_000
# Real edge lists shrink 3 to 10 times and XML 50 times, so past this a small file would fill the memory.
MAX_RATIO = 200
ALWAYS_UNPACKED = 64 * MIB
_NOT_UTF8 = 'not UTF-8 text. Save it as UTF-8 ("CSV UTF-8")'
_BESIDE_DATA = ("readme", "license", "licence", "meta.", "ent.", ".")
_GRAPH_SUFFIXES = (".gml", ".graphml", ".gexf", ".net", ".mtx")


def read_bytes(path: str | Path) -> bytes:
    """The content of a plain, gzipped or zipped file, whatever its name."""
    path = Path(path)
    try:
        with _unpacked(path) as stream:
            size = path.stat().st_size
            limit = min(MAX_BYTES, max(ALWAYS_UNPACKED, MAX_RATIO * size)) if size else MAX_BYTES
            content = io.BytesIO(stream.read(size) if size <= limit else b"")  # all of a plain file
            while size <= limit and content.seek(0, io.SEEK_END) <= limit and (block := stream.read(MIB)):
                content.write(block)
    except (OSError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None
    if max(size, content.tell()) > limit:
        raise InputError(
            f"{path.name} holds more than {limit // MIB:,} MiB: the limit is {MAX_BYTES // MIB:,} MiB, "
            f"and {MAX_RATIO} times a packed file's size"
        )
    return content.getvalue()


def text_start(content: bytes) -> str:
    """Enough to tell a format by, though the file may be no text at all."""
    return _decoded(io.BytesIO(content[: 2**14]), errors="replace").read()


def text_blocks(content: bytes, name: str) -> Iterator[str]:
    """The text as blocks of whole lines."""
    stream = _decoded(raw := io.BytesIO(content))
    try:
        while block := stream.read(BLOCK_CHARACTERS) + stream.readline():
            if "\0" in block:
                raise InputError(f"{name} holds null bytes, so it is {_NOT_UTF8}")
            yield block if block.endswith("\n") else block + "\n"
    except UnicodeDecodeError as error:
        line = 1 + content.count(b"\n", 0, raw.tell() - len(error.object) + error.start)
        raise InputError(f"{name}, line {line}: {_NOT_UTF8}") from None


def as_utf8(blocks: Iterable[str], content: bytes) -> bytes:
    """Blocks made from `content`, as bytes for another parser. If nothing has changed, nothing is copied."""
    stream = io.BytesIO(content)
    for block in map(str.encode, blocks):
        if content.startswith(block, stream.tell()):
            stream.seek(len(block), io.SEEK_CUR)
        else:
            stream.write(block)
    stream.truncate()
    return stream.getvalue()


def table_blocks(content: bytes, name: str) -> Iterator[str]:
    """`text_blocks`, with no line past the limit. Only a block's last line can be."""
    for count, block in enumerate(text_blocks(content, name), 1):
        if len(block) - block.rfind("\n", 0, -1) - 2 > MAX_LINE:
            line = sum(each.count("\n") for each in islice(text_blocks(content, name), count))
            raise InputError(f"{name}, line {line}: longer than the limit of {MAX_LINE:,} characters")
        yield block


def check_declared(count: int) -> None:
    if count > MAX_DECLARED_NODES:
        raise InputError(f"the file declares {count:,} nodes: the limit is {MAX_DECLARED_NODES:,}")


def _decoded(stream: io.BytesIO, errors: str = "strict") -> io.TextIOWrapper:
    """UTF-8, with or without a byte-order mark and with any line ends."""
    return io.TextIOWrapper(stream, "utf-8-sig", errors)


@contextmanager
def _unpacked(path: Path) -> Iterator[IO[bytes]]:
    with path.open("rb") as stream:
        magic = stream.peek(4)[:4]
        if magic.startswith(b"\x1f\x8b"):
            yield cast(IO[bytes], gzip.GzipFile(fileobj=stream))
        elif magic in (b"PK\x03\x04", b"PK\x05\x06"):
            with zipfile.ZipFile(stream) as archive:
                yield archive.open(_data_member(archive.namelist(), path.name))
        else:
            yield stream


def _data_member(members: list[str], name: str) -> str:
    if {"[Content_Types].xml", "mimetype"} & set(members):
        raise InputError(f'{name} is a spreadsheet workbook: save the sheet as "CSV UTF-8"')
    files = [
        member
        for member in members
        if not member.endswith("/") and not PurePosixPath(member).name.lower().startswith(_BESIDE_DATA)
    ]
    files = [member for member in files if member.lower().endswith(_GRAPH_SUFFIXES)] or files
    if len(files) != 1:
        raise InputError(f"{name} holds {len(files)} data files {files[:5]}: unpack it, and name one")
    return files[0]
