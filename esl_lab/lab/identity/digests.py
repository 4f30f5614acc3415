"""Short hashes of plain values."""

import hashlib
import json
from typing import Any


def digest_of(*values: Any) -> str:
    """A hash of JSON values. The order of a mapping's keys counts, as that of basic features does."""
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:32]
