"""The commands. Each is a public function, and its flags are that function's keywords."""

import inspect
from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

_REPEATABLE = ("positive", "negative", "indeterminate", "by", "metrics", "require", "subject_to", "output")


class Command(NamedTuple):
    name: str
    home: str
    function_name: str
    # The keyword that takes the words which follow no flag, and how usage writes them.
    operand: str | None = None
    usage: str = ""
    also_repeatable: tuple[str, ...] = ()

    @property
    def function(self) -> Callable[..., Any]:
        function: Callable[..., Any] = getattr(import_module(f"fourfold._api.{self.home}"), self.function_name)
        return function

    @property
    def keywords(self) -> dict[str, inspect.Parameter]:
        parameters = inspect.signature(self.function).parameters
        return {name: parameter for name, parameter in parameters.items() if name != self.operand}

    def is_repeatable(self, keyword: str) -> bool:
        return keyword in (*_REPEATABLE, *self.also_repeatable)


COMMANDS = {
    command.name: command
    for command in (
        Command("example", "example", "example_files", "folder", "[FOLDER]"),
        Command("explain", "explain", "explain", "name", "[NAME]"),
        Command("scenario", "scenario", "scenario", also_repeatable=("prevalence",)),
        Command("evaluate", "evaluate", "evaluate", "data", "[FILE...]", ("prevalence",)),
        Command("threshold", "threshold", "choose_threshold", "data", "FILE..."),
        Command(
            "compare",
            "compare",
            "compare",
            "data",
            "FILE...",
            ("prevalence", "predicted", "score", "threshold", "lower_is_positive_for"),
        ),
        Command("sample-size", "sample_size", "sample_size", also_repeatable=("lower_bound",)),
        Command("true-prevalence", "true_prevalence", "true_prevalence"),
    )
}


def is_switch(parameter: inspect.Parameter) -> bool:
    return parameter.default is False
