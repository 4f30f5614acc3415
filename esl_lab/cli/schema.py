"""`esl schema`."""

import json


def command() -> None:
    """Print the JSON Schema of specs, with which an editor completes their keys.

    Save it as spec.schema.json, and start each spec with the line
    `# yaml-language-server: $schema=spec.schema.json`.
    """
    from esl_lab.lab.specs.json_schema import spec_schema

    print(json.dumps(spec_schema(), indent=1))
