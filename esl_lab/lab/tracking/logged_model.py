"""The files that make a run's model an MLflow model. `log_model` would take a second to write them."""

import json
from collections.abc import Mapping
from importlib.metadata import distribution
from platform import python_version
from typing import Any

from esl_lab.lab.identity.pretrained import pretrained_in
from esl_lab.lab.runs.jobs import MODEL_ARTIFACT
from esl_lab.lab.specs.yaml_text import dump_yaml
from esl_lab.pretrained.settings import EncoderSettings

# With this signature, MLflow hands the model its input as it came. Otherwise a server would make an array
# of the sentences, and refuse those of unequal length.
_ANY_INPUT = {
    "signature": {"inputs": json.dumps([{"type": "any", "required": True}]), "outputs": None, "params": None},
    "is_signature_from_type_hint": True,
}


def pyfunc_files(run_id: str, settings: Mapping[str, Any]) -> dict[str, str]:
    """Each file's path among the run's artifacts, and its text."""
    folder, _, name = MODEL_ARTIFACT.partition("/")
    flavor = {"loader_module": "esl_lab.lab.pyfunc", "data": name, "python_version": python_version()}
    description = {"artifact_path": folder, "run_id": run_id, "flavors": {"python_function": flavor}}
    has_encoder = any(isinstance(found, EncoderSettings) for found in pretrained_in(settings))
    installed = distribution("esl-lab")
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    return {
        f"{folder}/MLmodel": dump_yaml(description | _ANY_INPUT),
        f"{folder}/requirements.txt": requirement(origin, installed.version, has_encoder) + "\n",
    }


def requirement(origin: Mapping[str, Any], version: str, has_encoder: bool) -> str:
    """A line for pip that names the place that ESL Lab was installed from, which PEP 610 calls `origin`.

    The name alone would be looked up on PyPI, where it is not ours and anyone could take it.
    """
    extra = "[encoders]" if has_encoder else ""
    if "url" not in origin:
        return f"# Install ESL Lab {version}{extra} from your own copy of it. It is not on PyPI."
    url = origin["url"]
    if control := origin.get("vcs_info"):
        url = f"{control['vcs']}+{url}@{control['commit_id']}"
    if "subdirectory" in origin:
        url += f"#subdirectory={origin['subdirectory']}"
    return f"esl-lab{extra} @ {url}"
