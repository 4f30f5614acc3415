"""What a result file holds. Format version 2 only adds to version 1, so one schema reads both."""

import base64
import zlib
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, Field, PlainSerializer

from esl_lab.arrays import Floats
from esl_lab.lab.identity.run import Identity
from esl_lab.lab.specs.outside import Citation
from esl_lab.validation import Section

RESULT_VERSION = 2
_NO_VALUE = "-"


def _read_curve(values: Any) -> Any:
    if isinstance(values, str):
        return [None if text == _NO_VALUE else text for text in values.split()]
    return values


def _write_curve(values: list[float | None]) -> str:
    return " ".join(_NO_VALUE if value is None else f"{round(value, 3):.15g}" for value in values)


# A value for each epoch. It is written as one string, so that an indented file gives it one line.
Curve = Annotated[list[float | None], BeforeValidator(_read_curve), PlainSerializer(_write_curve)]
Counted = Annotated[list[int], BeforeValidator(_read_curve), PlainSerializer(_write_curve)]


class StageEntry(Section):
    stage: str
    number: Counted
    mistakes: Counted
    seconds: Curve
    active_features: Counted
    dev_score: Curve
    extra: dict[str, Curve] = Field(default_factory=dict)


class PackedCounts(Section):
    """Column after column, in the narrowest little-endian type that loses nothing, deflated, in base64."""

    shape: tuple[int, int]
    type: str
    data: str

    @classmethod
    def of(cls, counts: Floats) -> Self:
        is_whole = bool(((counts >= 0) & (counts == np.floor(counts))).all())
        dtype = np.min_scalar_type(int(counts.max(initial=0))) if is_whole else np.dtype(float)
        dtype = dtype.newbyteorder("<")
        data = zlib.compress(counts.T.astype(dtype).tobytes(), 9)
        return cls(shape=counts.shape, type=dtype.str, data=base64.b64encode(data).decode())

    def unpacked(self) -> Floats:
        flat = np.frombuffer(zlib.decompress(base64.b64decode(self.data)), self.type)
        return flat.reshape(self.shape[::-1]).T.astype(float)


class EvaluationEntry(Section):
    metric: str
    score: float
    details: dict[str, Any]
    counts: PackedCounts


class RunEntry(Section):
    seed: int
    fold: int | None = None
    n_train: int
    identity: Identity | None = None
    data_hash: str
    partition: str = ""
    code_hash: str
    software: dict[str, str] = Field(default_factory=dict)
    best_epochs: dict[str, int]
    train_seconds: float
    stages: list[StageEntry]
    parts: dict[str, EvaluationEntry]


class SystemEntry(Section):
    system: str
    variant: str = ""
    out_of_date: str = ""
    recipe: str = ""
    note: str = ""
    trials: int = 0
    tuned: list[str] = Field(default_factory=list)
    n_templates: int = 0
    dev_only: bool = False
    cited: Citation | None = None
    data_status: str = ""
    gold_inputs: list[str] = Field(default_factory=list)
    point: dict[str, Any] = Field(default_factory=dict)
    settings: dict[str, Any] = Field(default_factory=dict)
    templates: dict[str, dict[str, float | None]] = Field(default_factory=dict)
    runs: list[RunEntry]


class ResultFile(Section):
    version: int
    name: str
    spec_file: str
    description: str
    task: str
    corpus: str
    corpus_title: str
    is_catalogued: bool
    corpus_lay_elsewhere: bool = False
    systems: list[SystemEntry]
