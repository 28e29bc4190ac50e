"""A document as Markdown, in which all text stays text."""

import re
from collections.abc import Sequence

from fourfold._present.document import Block, Bullets, Commands, Heading, Lines, Table
from fourfold._words.figures import printable

_MARKUP = re.compile(
    r"[\\`*<>|~$&@]|!(?=\[)|\](?=[(\[:])|(?<![^\W_])_|_(?![^\W_])"  # anywhere
    r"|^[#+=-](?!\d)|(?<=^\d)[.)](?= )|(?<=^\d\d)[.)](?= )"  # where a block could begin
    r"|:(?=//)|(?<=www)\."  # what would become a link
)


def escaped(text: str) -> str:
    return _MARKUP.sub(lambda match: "&lt;" if match[0] == "<" else "\\" + match[0], printable(text).strip())


def as_markdown(blocks: Sequence[Block]) -> str:
    return "\n\n".join(map(_block, blocks)) + "\n"


def _block(block: Block) -> str:
    match block:
        case Heading(text):
            return f"### {escaped(text)}"
        case Lines(lines):
            return "  \n".join(map(escaped, lines))
        case Bullets(items):
            return "\n".join(f"- {escaped(item)}" for item in items)
        case Commands(lines):
            body = "\n".join(map(printable, lines))
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
            return f"{fence}sh\n{body}\n{fence}"
        case Table(header, rows, labels, prose):
            rule = ["---" if prose or column < labels else "---:" for column in range(len(header))]
            cells = [map(escaped, header), iter(rule), *(map(escaped, row) for row in rows)]
            return "\n".join(f"| {' | '.join(row)} |" for row in cells)
