"""Digests of questions, settings and files."""

import hashlib
import json
from pathlib import Path
from typing import Any


def hash_of(*parts: Any) -> str:
    """Runs of white space count as one space, since harnesses differ in them."""
    text = json.dumps([" ".join(part.split()) if isinstance(part, str) else part for part in parts], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def digest_of(kind: str, *parts: Any) -> str:
    """A question's `Item.digest`."""
    return f"{kind}:{hash_of(*parts)}"


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return "sha256:" + hashlib.file_digest(file, "sha256").hexdigest()
