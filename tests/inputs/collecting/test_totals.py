"""Rows that sum other rows, however they are named, and the flag that settles those in doubt."""

import itertools
import re

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import answer, cells, codes, refused

import fourfold as ff
from fourfold._inputs.formats import delimited, text_stream

SHEET = "site,tp,fp,fn,tn\nA,20,3,2,30\nB,10,1,4,15\n"
WHOLE = cells(30, 6, 4, 45)
ROWS = "id,label,predicted\n1,1,1\n2,1,0\n3,0,0\n4,0,1\n5,0,0\n"
GROUPINGS = {
    "rollup": [(3,), (2, 3), (1, 2, 3), (0, 1, 2, 3)],
    "cube": [each for size in range(1, 5) for each in itertools.combinations(range(4), size)],
    "subtotals": [(3,)],
    "whole": [(2, 3)],
}


def advised(*words):
    """The counts under each value of the flag that the refusal suggests."""
    flags = re.findall(r"--totals \w+", refused("evaluate", *words))
    return [answer("evaluate", *words, *each.split())["counts"] for each in flags]


@settings(max_examples=40)
@given(
    st.lists(st.integers(1, 9), min_size=16, max_size=16),
    st.sampled_from(list(GROUPINGS)),
    st.sampled_from([("count", ""), ("weight", ""), ("weight", "All")]),
    st.permutations(range(4)),
    st.sampled_from([40, 10**6]),
    st.randoms(use_true_random=False),
)
def test_sql_margins_are_left_out(tmp_path_factory, counts, grouping, marking, order, block, rng):
    (role, mark), names = marking, ("label", "predicted", "site", "lot")
    body = dict(zip(itertools.product("10", "10", "AB", "xy"), counts, strict=True))
    rows = dict(body)
    for summed, (key, count) in itertools.product(GROUPINGS[grouping], body.items()):
        margin = tuple(mark if place in summed else cell for place, cell in enumerate(key))
        rows[margin] = rows.get(margin, 0) + count

    def read(rows):
        lines = [",".join([*(key[at] for at in order), str(count)]) for key, count in rows.items()]
        rng.shuffle(lines)
        path = tmp_path_factory.getbasetemp() / "rollup.csv"
        path.write_text("\n".join([",".join([*(names[at] for at in order), "n"]), *lines]))
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(text_stream, "BLOCK_BYTES", block)
            return ff.evaluate(data=path, interval="none", metrics="accuracy", **{role: "n"}).to_dict()

    found, sums = read(rows), [sum(counts[at : at + 4]) for at in range(0, 16, 4)]
    assert (found["rows"]["read"], found["rows"]["missing"]) == (sum(sums) if role == "count" else 16, 0)
    assert found["metrics"]["accuracy"]["value"] == pytest.approx((sums[0] + sums[3]) / sum(sums))
    assert "margins_left_out" in codes(found)


def test_a_total_with_no_name_is_left_out(write):
    path = write(SHEET + ",30,4,6,45\n")
    assert answer("evaluate", path)["counts"] == WHOLE
    assert answer("evaluate", path, "--totals", "keep")["counts"] == cells(60, 12, 8, 90)


@pytest.mark.parametrize("name", ["All sites", "Pooled", "全施設", "Σ"])
def test_a_row_that_is_the_sum_of_the_others_is_asked_about(name, write):
    assert advised(write(f"{SHEET}{name},30,4,6,45\n")) == [WHOLE, cells(60, 12, 8, 90)]


def test_the_total_is_told_from_a_site_that_equals_it_in_one_cell(write):
    rows = ["Both,1,0,2", "A,1,0,2", "A,1,1,5", "B,1,1,3", "Both,1,1,8", "A,0,0,4", "B,0,0,9", "Both,0,0,13"]
    words = [write("\n".join(["site,label,predicted,n", *rows])), "--count", "n", "--by", "site"]
    assert "--totals drop" in refused("evaluate", *words)
    groups = answer("evaluate", *words, "--totals", "drop")["groups"]
    assert [each["counts"] for each in groups] == [cells(5, 2, 0, 4), cells(3, 0, 0, 9)]


def test_a_total_in_the_index_of_a_frame(write):
    frame = pd.read_csv(write(SHEET + "Total,30,4,6,45\n"), index_col="site")
    result = ff.evaluate(data=frame, by="site")
    assert (result.counts, len(result.groups)) == (ff.ConfusionMatrix(**WHOLE), 2)
    with pytest.raises(ff.FourfoldError, match="totals="):
        ff.evaluate(data=frame.rename_axis(None))


@pytest.mark.parametrize(
    ("rows", "is_said"),
    [
        ("A,20,0,0,20,\nB,10,0,0,10,late\nC,10,0,0,10,late", True),
        ("A,10,1,2,20,\nB,20,2,4,40,\nC,30,3,6,60,", True),
        ("A,10,1,2,20,\nB,10,1,2,20,\nC,10,1,2,20,late", False),
        ("A,10,1,2,20,\n,10,1,2,20,", False),
    ],
    ids=["panels", "in proportion", "equal lots", "two alike"],
)
def test_rows_that_add_up_by_design_are_counted(rows, is_said, write):
    found = answer("evaluate", write(f"lot,tp,fp,fn,tn,remark\n{rows}\n"))
    assert found["counts"]["tp"] == sum(int(row.split(",")[1]) for row in rows.splitlines())
    assert ("margin_kept" in codes(found)) == is_said


def test_half_of_each_call_unverified_is_no_margin(write):
    path = write("label,predicted,n\n1,1,8\n0,1,2\n,1,10\n1,0,2\n0,0,18\n,0,20\n")
    assert answer("evaluate", path, "--count", "n")["rows"]["missing"] == 30


def test_a_margin_that_does_not_add_up(write):
    assert advised(write(SHEET + "Total,30,4,6,44\n")) == [WHOLE, cells(60, 12, 8, 89)]


def test_a_leukaemia_beside_a_total(write):
    path = write(SHEET.replace("A,", "ALL,").replace("B,", "AML,") + "Total,30,4,6,45\n")
    assert answer("evaluate", path)["counts"] == WHOLE


@pytest.mark.parametrize("small", [0, 10**6])
@pytest.mark.parametrize("closing", ["合計,2,2", "Mean,0.4,0.4", "Min,0,0\nMax,1,1\nSum,2,2\nCount,5,5\n* by eye,,"])
def test_totals_under_rows_of_cases_are_dropped_when_asked(closing, small, write, monkeypatch):
    monkeypatch.setattr(delimited, "SMALL_BYTES", small)
    path = write(f"{ROWS}{closing}\n")
    assert "--totals drop" in refused("evaluate", path)
    found = answer("evaluate", path, "--totals", "drop")
    assert (found["counts"], found["rows"]["read"], "margins_left_out" in codes(found)) == (cells(1, 1, 1, 2), 5, True)


def test_a_patient_called_max(write):
    assert advised(write("name,label,predicted\nAnn,0,0\nBo,1,0\nMax,1,1\n")) == [cells(0, 1, 0, 1), cells(1, 1, 0, 1)]


@pytest.mark.parametrize("null", ["", "NULL", "\\N"])
def test_a_rollup_over_numbered_sites_keeps_its_missing_truths(null, write):
    rows = "1,1,1,3 1,1,2,2 1,1,_,5 0,0,1,7 0,0,2,1 0,0,_,8 ,1,1,2 ,1,2,1 ,1,_,3 1,,_,5 0,,_,8 ,,_,3 ,,_,16"
    path = write("\n".join(["label,predicted,site,n", *rows.replace("_", null).split()]))
    found = answer("evaluate", path, "--count", "n")
    assert (found["counts"], found["rows"]["missing"]) == (cells(5, 0, 0, 8), 3)


def test_a_rollup_whose_sites_have_nulls_of_their_own(write):
    rows = "1,1,A,3 1,1,,2 1,1,,5 0,0,A,7 0,0,,1 0,0,,8 1,0,A,1 1,0,B,2 1,0,,3 1,,,8 0,,,8 ,,,16"
    assert advised(write("\n".join(["label,predicted,site,n", *rows.split()])), "--count", "n")[0] == cells(5, 3, 0, 8)


def test_a_total_for_each_of_two_tests(write):
    rows = "X,A,20,3,2,30 X,B,10,1,4,15 X,Both,30,4,6,45 Y,A,2,3,2,30 Y,B,1,1,4,15 Y,Both,3,4,6,45"
    assert advised(write("\n".join(["test,site,tp,fp,fn,tn", *rows.split()])), "--by", "test")[0] == cells(
        33, 12, 8, 90
    )


@given(
    st.lists(st.tuples(*map(st.sampled_from, (["A", "B", "", "All", "ALL"], *[["1", "0", "", "All"]] * 2, "0123")))),
    st.sampled_from(["count", "weight"]),
    st.sampled_from([None, "drop", "keep"]),
)
def test_no_row_is_left_out_without_a_finding(rows, role, totals):
    data = dict(
        zip(("site", "label", "predicted", "n"), map(list, zip(("A", "1", "1", "1"), *rows, strict=True)), strict=True)
    )
    try:
        found = ff.evaluate(data=data, totals=totals, interval="none", metrics="accuracy", **{role: "n"}).to_dict()
    except ff.FourfoldError:
        return
    written = sum(map(int, data["n"])) if role == "count" else len(rows) + 1
    assert found["rows"]["read"] == written or "margins_left_out" in codes(found)
