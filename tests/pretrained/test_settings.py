import subprocess
import sys

import pytest

from esl_lab import EslError
from esl_lab.cli.options import settings_from
from esl_lab.model import resolve_settings


@pytest.mark.parametrize("order", [1, -1])
def test_a_bare_name_joins_the_other_keys(order):
    given = settings_from(["encoder=some/name", "encoder.layers=8"][::order])
    encoder = resolve_settings("chunk", given).encoder
    assert (encoder.name, encoder.layers) == ("some/name", "8..8")


@pytest.mark.parametrize("layers", ["8..5", "-1", "5-8", [5, 6], 1.5])
def test_layers_must_be_a_rising_range(layers):
    with pytest.raises(EslError, match=r"encoder\.layers: give one layer, or a rising range"):
        resolve_settings("chunk", {"encoder": {"name": "a", "layers": layers}})


def test_without_the_extra_a_stored_encoder_loads_and_says_what_to_install(encoder_cache):
    script = """
import sys
sys.modules.update(torch=None, transformers=None, huggingface_hub=None)
from esl_lab.corpus.table import Corpus
from esl_lab.pretrained import sources_from_state

settings = {"name": "some/name", "revision": "a" * 40, "layers": "1..2", "precision": "float32"}
(source,) = sources_from_state([{"kind": "encoder", "settings": settings, "width": 8}])
print(source.name)
corpus = Corpus.from_sentences([["a"]])
source.vectors_of(corpus["1"], corpus.offsets)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "some/name\n"
    assert "pip install '.[encoders]'" in done.stderr.splitlines()[-1]
