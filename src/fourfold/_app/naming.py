"""Options and commands under the names that the app's pages give them."""

import re

from fourfold._app.questions import Question, own_words, questions
from fourfold._words.message import OptionName, Spelling, say
from fourfold._words.texts import Lang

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


def without_commands(sentence: str, lang: Lang) -> str:
    """Advice to run a command becomes the question that leads to it."""

    def question_for(match: re.Match[str]) -> str:
        asked = next((each for each in questions().values() if each.command == match[1]), None)
        return say(lang, "app.field_named", label=asked.brief(lang)) if asked else match[0]

    return _BESIDE_BRACKET.sub("", re.sub(r"fourfold ([a-z-]+)", question_for, sentence))
