"""The data, and how a file of them is laid out."""

from functools import partial
from typing import Any

from fourfold._api.call import Options
from fourfold._api.declaring import Option, as_given, one_of, option
from fourfold._api.values import Whole, text
from fourfold._core.errors import refusal
from fourfold._core.spelling import whole_number
from fourfold._inputs.request import FileOptions

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " "}


def _separator(value: object, name: str) -> str:
    separator = _SEPARATOR_NAMES.get(str(value).lower(), str(value))
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
        raise refusal("error.bad_separator", value=value)
    return separator


def _encoding(value: object, name: str) -> str:
    from fourfold._inputs.formats.text_stream import encoding_named

    return encoding_named(str(value))


class Files(Options):
    data: Option[Any, Any] = as_given("input", repeatable=True)
    sheet: Option[str | int, str | None] = option(text)
    encoding: Option[str, str | None] = option(_encoding)
    separator: Option[str, str | None] = option(_separator)
    decimal: Option[str, str | None] = one_of([".", ","])
    header_row: Option[Whole, int | None] = option(partial(whole_number, least=1, most=10**6))

    @property
    def file_options(self) -> FileOptions:
        return FileOptions(self.sheet, self.encoding, self.separator, self.decimal, self.header_row)
