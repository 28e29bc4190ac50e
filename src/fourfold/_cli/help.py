"""`--help`, written from the functions' signatures and _words/help.toml."""

from collections.abc import Iterator

from fourfold._cli.commands import COMMANDS, Command, is_switch
from fourfold._core.errors import flag
from fourfold._present.document import Block, Commands, Heading, Lines, Table
from fourfold._words.message import say
from fourfold._words.texts import Lang, topic


def overview(lang: Lang) -> Iterator[Block]:
    yield Lines([say(lang, "help.about")])
    yield Heading(say(lang, "help.usage", usage="COMMAND [FLAGS]"))
    yield Table(["", ""], [[f"  {name}", say(lang, f"help.command_{name}")] for name in COMMANDS], prose=True)
    yield Heading(say(lang, "help.start"))
    yield Commands(["fourfold example", "fourfold evaluate --help"])
    yield Lines([say(lang, "help.general"), say(lang, "help.statuses")])


def command_help(command: Command, lang: Lang) -> Iterator[Block]:
    entries = topic("help")
    usage = " ".join(filter(None, [command.name, command.usage, "[FLAGS]"]))
    yield Lines([say(lang, f"help.command_{command.name}"), say(lang, "help.usage", usage=usage)])
    yield Commands(entries[f"command_{command.name}"]["examples"])
    sections: dict[str, list[list[str]]] = {}
    parameters = command.keywords
    for name in sorted(parameters, key=list(entries).index):
        key = f"{name}-{command.name}" if f"{name}-{command.name}" in entries else name
        value = (
            "" if is_switch(parameters[name]) else f" {entries[name]['value']}" + "..." * command.is_repeatable(name)
        )
        written = "-o, " * (name == "output") + flag(name) + value
        sections.setdefault(entries[name]["section"], []).append([f"  {written}", say(lang, f"help.{key}")])
    for section, rows in sections.items():
        yield Heading(say(lang, f"help.section_{section}"))
        yield Table(["", ""], rows, prose=True)
    yield Lines([say(lang, "help.values"), say(lang, "help.statuses")])
