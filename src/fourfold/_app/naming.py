"""Messages in the app's words: options under their labels, and commands as the questions that lead to them."""

import re
from dataclasses import fields
from typing import Any

from fourfold._app.questions import Question, own_words, questions
from fourfold._present.report import Report
from fourfold._words.message import Message, OptionName, Spelling, say
from fourfold._words.texts import Lang, topic

# Japanese sets a flag apart with spaces, which a label in brackets does not need.
_BESIDE_BRACKET = re.compile("(?<=[ぁ-鿿]) (?=「)|(?<=」) (?=[ぁ-鿿])")


def label_of(question: Question, name: str, lang: Lang) -> str:
    return own_words(lang, f"label_{name}-{question.name}", f"label_{name}") or name.replace("_", " ").capitalize()


def choice_label(name: str, value: str, lang: Lang) -> str:
    return own_words(lang, f"choice_{name}_{value}") or value


def spelling(question: Question, lang: Lang) -> Spelling:
    """Messages name an option as its field is labelled."""

    def spell(option: OptionName) -> str:
        label = label_of(question, option.name, lang)
        if not option.value:
            return say(lang, "app.field_named", label=label)
        return say(lang, "app.field_set", label=label, value=choice_label(option.name, option.value, lang))

    return spell


def worded(message: Message, lang: Lang, spell: Spelling, question: str = "") -> str:
    """A message that speaks of the terminal or of Python has a wording of the app's own, perhaps for one question."""
    own = "instead_" + message.key.partition(".")[2]
    if key := next((each for each in (f"{own}-{question}", own) if each in topic("app")), None):
        message = Message(f"app.{key}", **message.facts)

    def question_for(match: re.Match[str]) -> str:
        asked = next((each for each in questions().values() if each.command == match[1]), None)
        return say(lang, "app.field_named", label=asked.brief(lang)) if asked else match[0]

    return _BESIDE_BRACKET.sub("", re.sub(r"fourfold ([a-z-]+)", question_for, message.text(lang, spell)))


class _ShownReport(Report[Any]):
    def text(self, message: Message) -> str:
        return worded(message, self.lang, self.spell or OptionName.as_flag)


def as_shown(report: Report[Any], question: Question) -> Report[Any]:
    parts: dict[str, Any] = {each.name: getattr(report, each.name) for each in fields(report)}
    parts["spell"] = spelling(question, report.lang)
    return _ShownReport(**parts)
