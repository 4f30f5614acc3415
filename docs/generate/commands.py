"""The reference for the commands, from the declarations that also give `--help`."""

import inspect
from collections.abc import Iterator
from typing import Any

from docs.generate.markdown import page, table
from esl_lab.cli import COMMANDS, load_command

_INTRODUCTION = """\
# Commands

`esl COMMAND --help` prints the same. [The command line](../commands.md) says how the commands fit together,
what they track, and which environment variables they read."""


def commands_page() -> str:
    blocks = [_INTRODUCTION]
    for name in COMMANDS:
        blocks += _blocks(f"esl {name}", load_command(name))
    return page(blocks)


def _blocks(name: str, command: Any) -> Iterator[str]:
    subcommands = getattr(command, "commands", {})
    words = [name]
    for parameter in command.params:
        if parameter.required:
            words.append(_spelling(parameter, parameter.opts[:1]))
        elif parameter.param_type_name == "argument":
            words.append(f"[{parameter.metavar.strip('[]')}]")
    if subcommands:
        words.append("COMMAND")
    elif any(parameter.param_type_name == "option" for parameter in command.params):
        words.append("[OPTIONS]")

    yield f"## {name}"
    yield f"```text\n{' '.join(words)}\n```"
    yield inspect.cleandoc(command.help)
    if command.params:
        rows = [(f"`{_spelling(each, each.opts)}`", _meaning(each)) for each in command.params]
        yield table(["argument or option", "meaning"], rows)
    for subname, subcommand in subcommands.items():
        yield from _blocks(f"{name} {subname}", subcommand)


def _spelling(parameter: Any, names: list[str]) -> str:
    if parameter.param_type_name == "argument":
        return parameter.metavar
    if parameter.is_flag:
        return ", ".join([*names, *parameter.secondary_opts])
    return f"{', '.join(names)} {parameter.metavar or parameter.name.upper()}"


def _meaning(parameter: Any) -> str:
    sentences = [parameter.help]
    if parameter.default is not None and not isinstance(parameter.default, bool):
        sentences.append(f"Default: `{parameter.default}`.")
    if parameter.envvar:
        sentences.append(f"Variable: `{parameter.envvar}`.")
    return " ".join(sentences)
