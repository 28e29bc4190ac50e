"""The text files, and the choice of language."""

import locale
import os
import tomllib
from functools import cache
from pathlib import Path
from typing import Any, Literal, cast

from fourfold._words.terms import Dialect, Terms, reworded

Lang = Literal["en", "ja"]
LANGUAGES: tuple[Lang, ...] = ("en", "ja")


def default_language() -> Lang:
    settings = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG"))
    name = next(filter(None, settings), None) or locale.getlocale()[0] or ""
    return "ja" if name.lower().startswith("ja") else "en"


def in_terms(lang: Lang, terms: Terms) -> Lang:
    """The same language, in a field's own words."""
    if terms == "ml":
        return "ja" if lang == "ja" else "en"
    dialect = Dialect(lang)
    dialect.terms = terms
    return cast("Lang", dialect)


@cache
def _sources(name: str) -> list[str]:
    home = Path(__file__).parent / name
    files = sorted(home.glob("*.toml")) if home.is_dir() else [home.with_suffix(".toml")]
    return [file.read_text(encoding="utf-8") for file in files]


_parsed = cache(tomllib.loads)


@cache
def topic(name: str) -> dict[str, Any]:
    """One text file, or a folder of them: key, then language."""
    return {key: entry for source in _sources(name) for key, entry in _parsed(source).items()}


@cache
def _entry(key: str) -> dict[str, str]:
    """Only the files that mention the key are parsed, to keep start-up short."""
    name, _, own = key.partition(".")
    for source in _sources(name):
        if own in source and own in _parsed(source):
            return cast("dict[str, str]", _parsed(source)[own])
    raise KeyError(own)


def template(key: str, lang: Lang) -> str:
    return reworded(_entry(key)[lang], lang)


def term(term_id: str, lang: Lang) -> dict[str, Any]:
    """The glossary's entry for a metric or a cell: names, label, meaning and reading."""
    terms = topic("metrics")
    if "@" in term_id:
        return _at_point(term_id, lang)
    if term_id in terms:
        entry: dict[str, Any] = terms[term_id][lang]
    else:
        # Every F-beta shares one entry, in which β stands for its number.
        general, beta = terms["f_beta"][lang], term_id.removeprefix("f")
        entry = {key: text.replace("β", beta) for key, text in general.items() if key != "names"}
        entry["names"] = [name.replace("β", beta) for name in general["names"]]
    shown, *others = entry["names"]
    texts = {key: reworded(text, lang) for key, text in {"label": shown, **entry}.items() if key != "names"}
    return texts | {"names": [reworded(shown, lang), *others]}


def _at_point(term_id: str, lang: Lang) -> dict[str, Any]:
    metric, held, bound = term_id.replace("@", "=").split("=")
    parts = {"metric": metric} | ({} if held == "top" else {"held": held})
    names = {part: (own := term(each, lang)).get("short", own["names"][0]) for part, each in parts.items()}
    general = topic("metrics")["at_top" if held == "top" else "at_bound"][lang]
    entry = {key: reworded(text, lang).format(**names, bound=bound) for key, text in general.items()}
    name = entry.pop("name")
    return {"label": name, "names": [name], **entry}


def metric_label(metric_id: str, lang: Lang) -> str:
    """The name that heads a row: the medical and the machine-learning one together, where they differ."""
    label: str = term(metric_id, lang)["label"]
    return label[0].upper() + label[1:]
