"""YAML text as plain values, within limits, and back."""

import io
import re
from collections.abc import Iterator, Mapping
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from esl_lab.errors import EslError

MAX_SPEC_CHARACTERS = 500_000
MAX_SPEC_VALUES = 100_000


def parse_yaml(text: str, name: str) -> Any:
    """YAML 1.2, so that `1e-3` is a number and `no` a string, as plain JSON values."""
    if len(text) > MAX_SPEC_CHARACTERS:
        raise EslError(f"{name} is over the limit of {MAX_SPEC_CHARACTERS:,} characters for a spec")
    try:
        return _plain(YAML(typ="safe", pure=True).load(text), iter(range(MAX_SPEC_VALUES)))
    except (RecursionError, StopIteration):
        raise EslError(f"{name} is nested too deeply, or has over {MAX_SPEC_VALUES:,} values") from None
    except (YAMLError, ValueError, TypeError, LookupError, AssertionError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or str(error).split("\n")[0]
        hint = " Indent with spaces, not tabs." if "'\\t'" in problem else ""
        raise EslError(f"{name}{f', line {mark.line + 1}' if mark else ''}: {problem}.{hint}") from None


def _plain(value: Any, budget: Iterator[int]) -> Any:
    """Aliases are spelt out, so `budget` bounds what a small file can grow into."""
    next(budget)
    if isinstance(value, dict):
        return {str(key): _plain(inner, budget) for key, inner in value.items()}
    if isinstance(value, list):
        return [_plain(inner, budget) for inner in value]
    return value if isinstance(value, bool | int | float | None) else str(value)


def dump_yaml(values: Any) -> str:
    yaml = YAML(typ="safe", pure=True)
    yaml.default_flow_style, yaml.width = None, 1000
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.representer.ignore_aliases = lambda data: True
    text = io.StringIO()
    yaml.dump(values, text)
    return text.getvalue()


def updated_yaml(text: str, values: Mapping[str, Any]) -> str:
    """The text of a mapping, changed to say `values`. Its comments, and the layout of the rest, are kept."""
    yaml = YAML()
    yaml.width, yaml.preserve_quotes = 1000, True

    def update(node: Any, wanted: Mapping[str, Any], styled: Any) -> None:
        for key in [key for key in node if str(key) not in wanted]:
            del node[key]
        spelt = {str(key): key for key in node}
        for name, value in wanted.items():
            key = spelt.get(name, name)
            if isinstance(node.get(key), Mapping) and isinstance(value, Mapping):
                update(node[key], value, styled[name])
            elif key not in node or node[key] != value:
                node[key] = styled[name]

    document, output = yaml.load(text), io.StringIO()
    update(document, values, yaml.load(dump_yaml(values)))
    yaml.dump(document, output)
    updated = output.getvalue()
    # A comment belongs to the value before it. If that value has gone, the comment moves to the end.
    comments = [comment.rstrip() for comment in re.findall(r"(?:^|[ \t])(#.*)", text, re.MULTILINE)]
    return updated + "".join(f"{comment}\n" for comment in comments if comment not in updated)
