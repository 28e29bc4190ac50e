"""Bytes as text, read once and in blocks of whole lines, so that a pipe serves as well as a file."""

import codecs
import io
from collections.abc import Callable
from typing import IO, Any

import numpy as np

from fourfold._core import limits
from fourfold._core.errors import refusal
from fourfold._core.kernels.parallel import spans
from fourfold._core.provenance import Origin

_HEAD_BYTES = 1 << 18
_CACHE_SIZED = 1 << 18
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp932", "cp1252")
# What Windows calls Shift_JIS has № and ①, and a file that begins as ASCII may not end so.
_SUPERSETS = {"shift_jis": "cp932", "ascii": "utf-8"}
BLOCK_CHARACTERS = limits.LINE_CHARACTERS


class Peeked(io.RawIOBase):
    """A stream whose first bytes can be looked at before it is read. `watch` sees every byte once."""

    def __init__(self, source: IO[bytes] | io.BufferedIOBase, watch: Callable[[bytes], object] = len) -> None:
        self._source = source
        self._watch = watch
        self.head = self._unread = self._next(_HEAD_BYTES)

    def _next(self, size: int) -> bytes:
        chunk = self._source.read(size)
        self._watch(chunk)
        return chunk

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        if size < 0:
            chunk, self._unread = self._unread + self._next(-1), b""
        elif self._unread:
            chunk, self._unread = self._unread[:size], self._unread[size:]
        else:
            chunk = self._next(size)
        return chunk

    def readinto(self, buffer: Any) -> int:
        chunk = self.read(len(buffer))
        buffer[: len(chunk)] = chunk
        return len(chunk)


def encoding_named(name: str) -> str:
    try:
        "".encode(name)
        b"\0\0\0\0".decode(name)
    except (LookupError, ValueError):
        raise refusal("error.unknown_encoding", encoding=name) from None
    codec = codecs.lookup(name).name
    return _SUPERSETS.get(codec, codec)


class TextStream:
    """Text with every kind of line end as a newline. `line` counts the lines given so far."""

    def __init__(self, source: Peeked, origin: Origin, encoding: str | None) -> None:
        import chardet

        # CP932 with very little Japanese in it matches nothing, where Western text always matches.
        found = (
            encoding or chardet.detect(source.head, include_encodings=_ENCODINGS, no_match_encoding="cp932")["encoding"]
        )
        origin.encoding = encoding_named(found or "utf-8")
        self.origin = origin
        self.line = 0
        self._text = io.TextIOWrapper(source, origin.encoding)  # type: ignore[type-var]
        self._unread = ""
        self._is_started = False
        self.opening = source.head.decode(origin.encoding, errors="replace").removeprefix("\ufeff")

    def put_back(self, text: str) -> None:
        self._unread = text + self._unread
        self.line -= _newlines(text)

    def block(self, size: int | None = None) -> str:
        """About `size` characters, to the end of a line; empty at the end of the text."""
        text, self._unread = self._unread or self._read(size or BLOCK_CHARACTERS), ""
        self.line += _newlines(text)
        return text

    def characters(self, size: int, *, finish_line: bool = False) -> str:
        """Text with no regard to lines, as a JSON document may be all on one."""
        try:
            text = self._text.read(size)
            text += self._text.readline(limits.LINE_CHARACTERS + 1) if finish_line else ""
        except UnicodeError:
            raise refusal("error.undecodable", place=self.origin.whole(), encoding=self.origin.encoding) from None
        is_first, self._is_started = not self._is_started, True
        return text.removeprefix("\ufeff") if is_first else text

    def _read(self, size: int) -> str:
        # Older instruments end a file with Ctrl-Z.
        text = self.characters(size, finish_line=True).removesuffix("\x1a")
        if text and not text.endswith("\n"):
            text += "\n"
        if len(text) - text.rfind("\n", 0, -1) - 2 > limits.LINE_CHARACTERS:
            place = self.origin.row(self.line + _newlines(text))
            raise refusal("error.line_too_long", place=place, limit=limits.LINE_CHARACTERS)
        return text


def _newlines(text: str) -> int:
    # Several times faster than str.count, even with the copy.
    return sum(occurrences(text[chunk].encode(), "\n") for chunk in spans(len(text), _CACHE_SIZED))


def occurrences(data: bytes, character: str) -> int:
    codes = np.frombuffer(data, dtype=np.uint8)
    return sum(int(np.count_nonzero(codes[chunk] == ord(character))) for chunk in spans(len(codes), _CACHE_SIZED))
