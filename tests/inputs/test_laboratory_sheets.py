"""One laboratory's results, written in random ways by the real writers, always give the same answer."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import cells, pairwise_auc

import fourfold as ff

WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "semicolons.csv": lambda frame, path: frame.map(lambda cell: str(cell).replace(".5", ",5")).to_csv(path, sep=";"),
    "openpyxl.xlsx": lambda frame, path: frame.to_excel(path, engine="openpyxl", startrow=2),
    "xlsxwriter.xlsx": lambda frame, path: frame.to_excel(path, engine="xlsxwriter", index=False),
    "ods": lambda frame, path: frame.to_excel(path, index=False),
    "parquet": lambda frame, path: frame.astype(str).to_parquet(path),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
}
# Each true value, and how it may be written.
CTS = {20: [20, "20.0"], 35: [35, "３５"], 35.5: [35.5], 50: ["Undetermined", "No Ct", ">40", 0], None: [".", -999]}
LEVELS = {0: ["<3", "＜3", "ND"], 3: [3], 7.5: [7.5], 200: [">100", "100以上"], None: ["#NULL!", -999, "NA"]}
MEANINGS = {"missing_value": -999, "below_range": "ND", "above_range": 0, "interval": "none"}


@settings(max_examples=20)
@given(
    st.lists(st.tuples(st.sampled_from(list(CTS)), st.sampled_from(list(LEVELS))), max_size=12),
    st.lists(st.sampled_from(list(WRITERS)), min_size=1, max_size=2),
    st.randoms(use_true_random=False),
)
def test_bounds_codes_a_rule_and_a_second_file(tmp_path_factory, values, kinds, rng):
    values, folder = [(20, 7.5), (35.5, 3), *values], tmp_path_factory.mktemp("sheets")
    written = [[number, rng.choice(CTS[ct]), rng.choice(LEVELS[level])] for number, (ct, level) in enumerate(values)]
    frame = pd.DataFrame(written, columns=["id", "Ct", "level"], dtype=object)
    parts = [frame] if len(kinds) == 1 else [frame[["id", "level"]], frame[["id", "Ct"]][::-1]]
    paths = [folder / f"{place}.{kind}" for place, kind in enumerate(kinds)]
    for kind, part, path in zip(kinds, parts, paths, strict=True):
        WRITERS[kind](part, path)
    files = dict(zip(["data", "truth_file"], paths, strict=False))
    found = ff.evaluate("Ct<=35", score="level", threshold=5, id="id", **files, **MEANINGS).to_dict()

    used = [(ct <= 35, level) for ct, level in values if None not in (ct, level)]
    calls = [(truth, level >= 5) for truth, level in used]
    assert found["counts"] == cells(*map(calls.count, [(1, 1), (1, 0), (0, 1), (0, 0)]))
    assert found["metrics"]["auc"]["value"] == pytest.approx(pairwise_auc(*zip(*used, strict=True)))
    assert found["rows"]["read"] == len(values)
