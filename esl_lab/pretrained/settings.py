"""The settings `encoder` and `vectors`, which say where tokens' vectors come from."""

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, model_validator

from esl_lab.validation import Section


def _as_range(value: Any) -> str:
    """One layer is a range too, so that `8` and `8..8` are the same setting."""
    found = re.fullmatch(r"([0-9]{1,3})(?: *\.\. *([0-9]{1,3}))?", str(value).strip())
    if found is None or int(found[1]) > int(found[2] or found[1]):
        raise ValueError(f"give one layer, or a rising range such as 5..8, not {value!r}")
    return f"{int(found[1])}..{int(found[2] or found[1])}"


class EncoderSettings(Section):
    name: str = Field(min_length=1)
    """A model on the Hugging Face Hub, or a folder that holds one."""
    revision: str | None = Field(default=None, min_length=1)
    """A branch, tag or commit on the Hub. By default it is the one already downloaded, or else the newest.
    For a folder, it is the checksum that its contents must have.
    """
    layers: Annotated[str, BeforeValidator(_as_range)] | None = None
    """The layers whose outputs are averaged, where 0 is the embeddings. By default they are the middle third,
    such as `5..8` of 12.
    """
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    """The encoder's number type. With `auto`, it is bfloat16 where the hardware is fast at that."""

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"name": value} if isinstance(value, str) else value


class VectorSettings(Section):
    file: str = Field(min_length=1)
    """Word vectors as word2vec, GloVe or fastText write them in text."""
    max_words: int = Field(default=100_000, ge=0)
    """The model keeps this many of the file's first words, and any later one that training saw."""
    checksum: str | None = None
    """The checksum that the file must have. A run records it."""

    @model_validator(mode="before")
    @classmethod
    def _from_file(cls, value: Any) -> Any:
        return {"file": value} if isinstance(value, str) else value
