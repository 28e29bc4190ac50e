"""Whatever is given to our own parsers, the answer is a result or a FourfoldError."""

import contextlib
import math

from hypothesis import given, settings
from hypothesis import strategies as st

import fourfold as ff


def soup(*pieces, most=40):
    return st.lists(st.sampled_from(pieces) | st.characters(codec="utf-8"), max_size=most).map("".join)


NUMBERS = soup(*"0123456789.,-+e%/ ３％", "inf", "nan", "1e400", "000", most=8)
TABLES = soup("label", "score", "label,score\n", "1,0.5\n", "0,2\n", *',,;\t\n\n\r"" 01\0', "sep=", "合計", "\ufeff")
DOCUMENTS = soup(
    '{"label": 1, "score": 2}', '"label"', '"score"', '"data"', '"columns"', *"{}[]:,,\n01", "null", most=20
)
allowed = contextlib.suppress(ff.FourfoldError)


@settings(max_examples=400)
@given(
    st.sampled_from(["", "label,score\n", "label;x;score\n1;a;2\n"]),
    TABLES | DOCUMENTS,
    st.sampled_from(["utf-8", "utf-16"]),
)
def test_headers_and_rows(tmp_path_factory, opening, text, encoding):
    path = tmp_path_factory.getbasetemp() / "fuzz.csv"
    path.write_bytes((opening + text).encode(encoding))
    with allowed:
        assert 0 < ff.score_table(data=path).rows.read <= len((opening + text).splitlines())


@settings(max_examples=200)
@given(
    st.sampled_from([b"", b"\x1f\x8b", b"PAR1", b"PK\x03\x04", b"\xff\xfe", b"label,score\n1,2\n"]),
    st.binary(max_size=60),
)
def test_bytes(tmp_path_factory, opening, content):
    path = tmp_path_factory.getbasetemp() / "fuzz.bin"
    path.write_bytes(opening + content)
    with allowed:
        assert ff.score_table(data=path).rows.read > 0


@settings(max_examples=400)
@given(NUMBERS)
def test_proportions_and_rules(text):
    with allowed:
        result = ff.scenario(sensitivity=text, specificity=0.9, prevalence=text)
        assert 0 < result.to_dict()["sensitivity"] < 1
        assert "%" in str(result)
    with allowed:
        assert str(ff.evaluate(tp=text, fn=1, fp=1, tn=1, interval="none"))
    with allowed:
        assert ff.evaluate([1, 0], [1, 0], require=f"LR+>={text}", metrics="ppv", interval="none").requirements


@settings(max_examples=400)
@given(NUMBERS, st.sampled_from([None, ".", ","]))
def test_numbers_in_cells(text, decimal):
    with allowed:
        table = ff.score_table([1], [text], decimal=decimal)
        with contextlib.suppress(ValueError):
            assert decimal == "," or math.isnan(float(text)) or table.scores.tolist() == [float(text)]


LABELS = st.sampled_from(["1", "0", "-1", "-", "+", "±", "", "a", "b", "２"]) | soup(*"01+-(.) ", most=4)


@settings(max_examples=400)
@given(
    st.lists(st.tuples(LABELS, LABELS), min_size=1, max_size=5),
    st.lists(LABELS, max_size=2),
    st.lists(LABELS, max_size=2),
)
def test_labels(rows, positive, negative):
    with allowed:
        matrix = ff.confusion_matrix(*zip(*rows, strict=True), positive=positive, negative=negative)
        assert matrix.rows.read == len(rows)


@settings(max_examples=200)
@given(soup("f", "F", *"0129.", "感度", "-", " ", most=6))
def test_metric_names(name):
    with allowed:
        assert str(ff.explain(name))
