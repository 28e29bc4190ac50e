"""The outside cases of untouched sheets, through the command."""

import pytest
from support import outside, run


@pytest.mark.parametrize("case", outside("files/sheets.json"), ids=lambda case: case and case["name"])
def test_a_sheet_as_it_was_saved(case, write):
    paths = {"{}": write(case["csv"], encoding=case.get("encoding", "utf-8"))}
    if "other" in case:
        paths["{other}"] = write(case["other"], "other.csv")
    result = run(*(paths.get(word, word) for word in case["arguments"]), "--format", "json")
    assert result.status == case["status"], result.err
    assert all(text in result.err for text in case.get("says", ())), result.err
    for text in case.get("finding", ()):
        assert any(text in finding["message"] for finding in result.json["findings"])
    for place, expected in case.get("expect", {}).items():
        found = result.json
        for key in place.split("."):
            found = found[int(key) if key.isdigit() else key]
        assert found == pytest.approx(expected)
