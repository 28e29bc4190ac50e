"""A smaller PNG of the same pixels. The renderer compresses for speed, to about three times the size."""

import struct
import zlib
from collections.abc import Iterator

_SIGNATURE_BYTES = 8


def _chunks(png: bytes) -> Iterator[tuple[bytes, bytes]]:
    at = _SIGNATURE_BYTES
    while at < len(png):
        size, kind = struct.unpack_from(">I4s", png, at)
        yield kind, png[at + 8 : at + 8 + size]
        at += size + 12


def recompressed(png: bytes) -> bytes:
    chunks = list(_chunks(png))
    pixels = zlib.decompress(b"".join(body for kind, body in chunks if kind == b"IDAT"))
    *before, end = (chunk for chunk in chunks if chunk[0] != b"IDAT")
    return png[:_SIGNATURE_BYTES] + b"".join(
        struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        for kind, body in (*before, (b"IDAT", zlib.compress(pixels)), end)
    )
