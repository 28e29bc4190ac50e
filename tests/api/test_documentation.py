"""Every public name has a docstring whose example runs, and types that reject nonsense."""

import doctest
import inspect
import os
import re
import subprocess
import sys

import pytest
from support import ROOT, assert_current

import fourfold as ff

FUNCTIONS = [name for name in ff.__all__ if inspect.isfunction(getattr(ff, name))]


@pytest.mark.parametrize("name", ff.__all__)
def test_the_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(getattr(ff, name)), {"ff": ff}, name, None, 0)
    failed, tried = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    assert (failed, tried > 0) == (0, True)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_keyword_is_documented(name):
    function = getattr(ff, name)
    documented = re.findall(r"^(\w+) : .*\n    \S", function.__doc__, re.MULTILINE)
    assert documented[: len(parameters := inspect.signature(function).parameters)] == list(parameters)
    assert "Returns\n" in function.__doc__


def section_as_markdown(heading, body):
    if heading == "Examples":
        return f"```pycon\n{body}\n```"
    if heading in ("Parameters", "Attributes"):
        entries = re.findall(r"^(\S.*?)(?: : (.*))?\n((?:    .*\n?)+)", body, re.MULTILINE)
        cells = [[f"`{name}`", kind, " ".join(text.split())] for name, kind, text in entries]
        rows = [[heading[:-1], "Takes" if heading == "Parameters" else "Type", "Meaning"], ["---"] * 3, *cells]
        return "\n".join("| " + " | ".join(each.replace("|", "\\|") for each in row) + " |" for row in rows)
    return f"{heading}: {' '.join(body.split())}"


def entry_as_markdown(name):
    subject = getattr(ff, name)
    summary, *sections = re.split(r"^(\w+)\n-{3,}\n", inspect.getdoc(subject), flags=re.MULTILINE)
    parts = [f"### {name}", summary.strip()]
    if name in FUNCTIONS:
        given = inspect.signature(subject).parameters.values()
        first = [each.name for each in given if each.kind is each.POSITIONAL_OR_KEYWORD]
        parts.insert(1, f"`ff.{name}({', '.join([*first, '*', '...'])})`")
    else:
        owners = [each for each in subject.__mro__ if each is subject or each.__name__ not in ff.__all__]
        members = {
            key: inspect.getdoc(getattr(subject, key))
            for owner in owners
            if owner.__module__.startswith("fourfold")
            for key, member in vars(owner).items()
            if not key.startswith("_") and (isinstance(member, property) or inspect.isfunction(member))
        }
        parts.append(
            "\n".join(f"- `{key}`" + (f": {' '.join(doc.split())}" if doc else "") for key, doc in members.items())
        )
    parts += [
        section_as_markdown(heading, body.strip()) for heading, body in zip(sections[::2], sections[1::2], strict=True)
    ]
    return "\n\n".join(filter(None, parts))


def test_the_api_page_is_the_docstrings():
    types = [name for name in ff.__all__ if name not in FUNCTIONS]
    parts = ["# Python API", "<!-- Generated from the docstrings by tests/api/test_documentation.py. -->"]
    parts.append(
        "After `import fourfold as ff`. These names are the whole public interface. [Python](python.md) is the guide."
    )
    for heading, names in (("Functions", FUNCTIONS), ("Types", types)):
        parts += [
            f"## {heading}",
            ", ".join(f"[{name}](#{name.lower()})" for name in names),
            *map(entry_as_markdown, names),
        ]
    assert_current(ROOT / "docs" / "api.md", "\n\n".join(parts) + "\n")


PROGRAM = """
import numpy as np
import fourfold as ff
result: ff.EvaluationResult = ff.evaluate([1, 0], np.array([1, 0]), by=["a", "b"], prevalence="3%")
good: bool = result["ppv"] > 0.5 and round(result["npv"], 2) < 1
value: float = ff.metric("auc", "truth", score="score", data="file.csv")
cut: float | None = ff.choose_threshold(ff.score_table([1], [0.5]), maximize="f1").threshold
ff.no_such_thing  # rejected
ff.evaluate(object(), [1])  # rejected
ff.evaluate([1], 3.5)  # rejected
ff.evaluate([1], [1], by=print)  # rejected
ff.evaluate([1], [1], prevalance=0.1)  # rejected
ff.evaluate([1], [1], interval="wald")  # rejected
ff.scenario(sensitivity=0.9, specificity=0.9)  # rejected
result.no_such_thing  # rejected
"""


@pytest.mark.slow
def test_types_reject_nonsense_and_nothing_else(tmp_path):
    pytest.importorskip("mypy")
    (program := tmp_path / "program.py").write_text(PROGRAM)
    words = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", program]
    said = subprocess.run(words, capture_output=True, text=True, cwd=ROOT, env=os.environ | {"MYPYPATH": "src"}).stdout
    rejected = {int(line) for line in re.findall(r"program.py:(\d+): error", said)}
    assert rejected == {place for place, line in enumerate(PROGRAM.split("\n"), 1) if "rejected" in line}, said
