"""What python-calamine does not tell about a zipped workbook, from its XML."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import IO
from xml.parsers import expat

Place = tuple[int, int]
Attributes = dict[str, str]


@dataclass
class SheetFacts:
    """Rows and columns count from 0. A merge runs from one corner to the other."""

    rows: int = 0
    columns: int = 0
    errors: dict[Place, str] = field(default_factory=dict)
    merges: list[tuple[Place, Place]] = field(default_factory=list)
    hidden: list[range] = field(default_factory=list)
    # For each column, the rows whose formulas have no result.
    uncalculated: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))


class XmlReader:
    """Calls the methods `start_NAME` and `end_NAME` for elements, with `text` holding the last one's characters."""

    def __init__(self) -> None:
        self.text: list[str] = []

    def parse(self, stream: IO[bytes]) -> None:
        starts: dict[str, Callable[[Attributes], None] | None] = {}
        ends: dict[str, Callable[[], None] | None] = {}

        def start(tag: str, attributes: Attributes) -> None:
            if tag not in starts:
                name = tag.rpartition("}")[2].replace("-", "_")
                starts[tag], ends[tag] = getattr(self, f"start_{name}", None), getattr(self, f"end_{name}", None)
            self.text.clear()
            if handle := starts[tag]:
                handle(attributes)

        parser = expat.ParserCreate(namespace_separator="}")
        parser.buffer_text = True
        parser.StartElementHandler, parser.CharacterDataHandler = start, self.text.append
        parser.EndElementHandler = lambda tag: (handle := ends[tag]) and handle()
        parser.ParseFile(stream)
