"""From the names that users give, or conventional headers, to columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from fourfold._core import limits
from fourfold._core.errors import refusal
from fourfold._core.provenance import Origin
from fourfold._core.spelling import folded, name_key, plain_number
from fourfold._core.summaries.evidence import OutputKind
from fourfold._inputs.request import TEST_ROLES, ColumnRef, Request
from fourfold._inputs.suggestion import TopRows, is_cross_table, suggested_command
from fourfold._words.message import OptionName

_CONVENTIONAL = {
    "truth": ("y_true", "label", "truth", "正解"),
    "predicted": ("y_pred", "predicted", "予測"),
    "score": ("score",),
    "probability": ("probability",),
}
COMPLETE_FIT = 2
GROUPING_ROLES = ("by", "strata")
COST_ROLES = ("cost_fn", "cost_fp")


@dataclass(frozen=True, eq=False)
class Column:
    """A place in the header, or the caller's own `values`. `edges` cut a number into bands."""

    role: str
    name: str
    index: int = -1
    values: object = None
    edges: tuple[float, ...] = ()
    is_guessed: bool = False


@dataclass(frozen=True, eq=False)
class Selection:
    """The columns that were found: the truth, the tests, and then the others as they were asked for."""

    kind: OutputKind
    columns: tuple[Column, ...]

    def of(self, *roles: str) -> tuple[Column, ...]:
        return tuple(column for column in self.columns if column.role in roles)

    def one(self, role: str) -> Column | None:
        return next(iter(self.of(role)), None)

    @property
    def anchor(self) -> Column:
        """The column that every case fills, so that a row without it may be a note or a total."""
        return self.columns[0]

    truth = anchor

    @property
    def tests(self) -> tuple[Column, ...]:
        return self.of(*TEST_ROLES)

    @property
    def keys(self) -> tuple[Column, ...]:
        """Rows that agree in these can be pooled."""
        return tuple(column for column in self.columns if column.role not in ("count", "weight", "id"))

    @property
    def by(self) -> tuple[Column, ...]:
        return self.of(*GROUPING_ROLES)

    @property
    def count(self) -> Column | None:
        return self.one("count")

    @property
    def weight(self) -> Column | None:
        return self.one("weight")

    @property
    def cluster(self) -> Column | None:
        return self.one("cluster")


def header_key(name: str) -> str:
    # NumPy's savetxt writes "# " before the first name.
    return name_key(name.removeprefix("# "))


def _one_line(name: str) -> str:
    """A heading as it can be typed, though its cell holds several lines."""
    return " ".join(name.strip().splitlines())


def fit(request: Request, row: Sequence[str]) -> int:
    """How well a row would do as the header: one for naming the truth, one for naming the tests."""
    keys = set(map(header_key, row))

    def names(wanted: Sequence[ColumnRef], roles: Sequence[str]) -> bool:
        if wanted:
            return all(header_key(each.header or "") in keys for each in wanted)
        return any(name_key(name) in keys for role in roles for name in _CONVENTIONAL[role])

    if not request.kinds:
        return COMPLETE_FIT * names(request.columns, [])
    has_tests = names(request.tests, request.kinds)
    if not (request.needs_truth or request.of("truth")):
        return COMPLETE_FIT * has_tests
    return names(request.of("truth"), ["truth"]) + has_tests


def select(request: Request, header: Sequence[str], origin: Origin, top_rows: TopRows = ()) -> Selection:
    if len(header) > limits.COLUMNS:
        raise refusal("error.too_many_columns", place=origin.whole(), limit=limits.COLUMNS)
    finder = _Finder(request, header, origin, top_rows)
    truth = list(map(finder.named, request.of("truth")))
    if request.needs_truth and not truth:
        truth = [finder.conventional(["truth"])]
    tests = list(map(finder.named, request.tests))
    if request.kinds and not tests:
        tests = [finder.conventional(request.kinds)]
    others = (
        finder.grouping(each) if each.role in GROUPING_ROLES else finder.named(each)
        for each in request.columns
        if each.role not in ("truth", *TEST_ROLES)
    )
    kind = next((kind for kind in request.kinds if kind == tests[0].role), "predicted")
    selection = Selection(kind, (*truth, *tests, *others))
    for columns in (selection.of("truth", *TEST_ROLES, "count"), *map(selection.of, GROUPING_ROLES)):
        for later, column in enumerate(columns):
            if any(column.index == other.index >= 0 for other in columns[:later]):
                raise refusal("error.column_used_twice", column=header[column.index])
    return selection


class _Finder:
    def __init__(self, request: Request, header: Sequence[str], origin: Origin, top_rows: TopRows) -> None:
        self._request = request
        self._header = list(map(_one_line, header))
        self._top_rows = top_rows
        self._origin = origin
        self._keys = list(map(header_key, header))

    def _places(self, name: str) -> list[int]:
        exact = [place for place, each in enumerate(self._header) if each == _one_line(name)]
        return exact or [place for place, key in enumerate(self._keys) if key == header_key(name)]

    def _listing(self) -> dict[str, object]:
        columns = [name for name in self._header if name]
        return {"place": self._origin.whole(), "columns": columns, "note": self._origin.encoding_note()}

    def named(self, wanted: ColumnRef) -> Column:
        role = wanted.role
        if wanted.header is None:
            return Column(role, wanted.name or role, values=wanted.values)
        places = self._places(wanted.header)
        if not places:
            key = "error.unknown_column-header" if self._origin.header_row else "error.unknown_column"
            raise refusal(key, option=OptionName(role), name=wanted.header, **self._listing())
        if len(places) > 1:
            place = self._origin.row(self._origin.header_row)
            raise refusal(
                "error.repeated_column", name=wanted.header, place=place, places=[each + 1 for each in places]
            )
        return Column(role, wanted.name or self._header[places[0]], places[0])

    def grouping(self, wanted: ColumnRef) -> Column:
        """A column to group by, with its bands if it is written as "Ct:25,30"."""
        written = wanted.name if wanted.header is None else wanted.header
        name, colon, cuts = (written or "").replace("：", ":").rpartition(":")
        if not colon or (wanted.header and self._places(wanted.header)):
            return self.named(wanted)
        parsed = [plain_number(cut.strip()) for cut in folded(cuts).replace("、", ",").split(",")]
        edges = tuple(edge for edge in parsed if edge is not None)
        if len(edges) < len(parsed) or any(low >= high for low, high in pairwise(edges)):
            raise refusal("error.bad_bands", option=OptionName(wanted.role), value=written)
        bare = replace(wanted, name=name) if wanted.header is None else replace(wanted, header=name)
        return replace(self.named(bare), edges=edges)

    def conventional(self, roles: Sequence[str]) -> Column:
        found = self._conventional(roles)
        if len(found) > 1 and len({column.name for column in found}) == 1:
            return self.named(ColumnRef(found[0].role, found[0].name))
        if len(found) != 1:
            key = "error.several_conventional" if found else "error.no_conventional"
            key += "-table" * (not found and is_cross_table(self._top_rows))
            names = [column.name for column in found]
            raise refusal(
                key,
                options=list(map(OptionName, roles)),
                found=names,
                command=self._example(),
                **self._listing(),
            )
        return found[0]

    def _conventional(self, roles: Sequence[str]) -> list[Column]:
        taken = {place for each in self._request.columns if each.header for place in self._places(each.header)}
        return [
            Column(role, self._header[place], place, is_guessed=True)
            for role in roles
            for place, key in enumerate(self._keys)
            if key in map(name_key, _CONVENTIONAL[role]) and place not in taken
        ]

    def _example(self) -> str:
        """A command of the right shape, with the likeliest columns."""
        request, found = self._request, dict[str, str]()
        for given, roles in ((request.of("truth"), ["truth"]), (request.tests, request.kinds)):
            named = [(roles[0], each.header) for each in given if each.header]
            found |= dict(named[-1:] or [(column.role, column.name) for column in self._conventional(roles)[:1]])
        return suggested_command(request, self._origin.name or "FILE", self._header, self._top_rows, found)
