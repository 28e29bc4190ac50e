"""A document cut down to size, saying what was left out."""

from collections.abc import Iterator, Sequence
from typing import Any

from fourfold._present.document import Block, Bullets, Heading, Lines, Table
from fourfold._present.report import Report


def shortened(report: Report[Any], document: Sequence[Block], most: int) -> Iterator[Block]:
    """At most `most` tables, of `most` rows each, and lists as long."""
    tables = [place for place, block in enumerate(document) if isinstance(block, Table)]
    # The last table stays, because the requirements come last.
    dropped = set(tables[most - 1 : -1])
    for place, block in enumerate(document):
        if place in dropped or (isinstance(block, Heading) and place + 1 in dropped):
            if place == tables[most - 1]:
                yield Lines([report.say("page.tables_left_out", count=len(dropped))])
        elif isinstance(block, Table) and len(block.rows) > most:
            yield block._replace(rows=block.rows[:most])
            yield Lines([report.say("page.rows_left_out", count=len(block.rows) - most)])
        elif isinstance(block, Bullets) and len(block.items) > most:
            yield Bullets([*block.items[:most], report.say("page.rows_left_out", count=len(block.items) - most)])
        else:
            yield block
