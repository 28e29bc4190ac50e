"""Commands written so that sh, cmd.exe and PowerShell all read the same words."""

import os
import re
import shlex
from collections.abc import Iterable

# PowerShell cuts a word such as -a.b in two.
_BARE = re.compile(r"(?!-[^-\d].*[.:])[\w./:=+-]+%?")
# What some shell still acts on between double quotes. PowerShell takes curly quotes for straight ones.
_LIVE_ON_WINDOWS = re.compile(r'["“”„$`\x00-\x1f]|%(?=[^\W\d][^%]*%)')
_LIVE_IN_SH = re.compile(r"!|\\(?=\\|$)")
_LIVE_IN_SINGLE_QUOTES = re.compile("[&|<>^%\"'‘’‚‛\x00-\x1f]")


def quoted(word: str, *, on_windows: bool = os.name == "nt") -> str:
    """One word. The few that no form suits everywhere get this system's own, and are never run as code."""
    if _BARE.fullmatch(word):
        return word
    if not on_windows:
        return shlex.quote(word) if _LIVE_ON_WINDOWS.search(word) or _LIVE_IN_SH.search(word) else f'"{word}"'
    if _LIVE_ON_WINDOWS.search(word) and not _LIVE_IN_SINGLE_QUOTES.search(word):
        return f"'{word}'"
    # Windows programs take a backslash before the closing quote for an escape.
    return '"' + _LIVE_ON_WINDOWS.sub("?", word) + "\\" * (len(word) - len(word.rstrip("\\"))) + '"'


def command_line(words: Iterable[object]) -> str:
    """Windows PowerShell drops an empty word, so a flag with an empty value is written `--flag=`."""
    written: list[str] = []
    for word in map(str, words):
        if not word and written and re.fullmatch(r"--[\w-]+", written[-1]):
            written[-1] += "="
        else:
            written.append(quoted(word))
    return " ".join(written)
