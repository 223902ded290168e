"""A harness's arguments as what tells runs apart, with no secret in them."""

import json
import re
from collections.abc import Mapping
from typing import Any

from auditor_adapters.runs.run import digest_of

SECRET = re.compile(r"(^|_)(token|key|apikey|secret|password|auth|authorization|credentials?|headers?)$", re.IGNORECASE)
# These change how fast a run is, or where, and not what it answers.
OPERATIONAL = re.compile(
    r"device|batch|parallel|gpu|memory|cache_dir|offload|trust_remote|concurren|connections|retries|timeout|eager"
)
WEIGHTS = re.compile(r"revision|dtype|precision|peft|delta|lora|adapter|quant|gptq|gguf|load_in|subfolder")
SHOWABLE = re.compile(r"[\w./+-]{1,200}")


def as_settings(arguments: Mapping[str, Any] | None, prefix: str = "") -> dict[str, str]:
    """A value that is not a plain word or path is replaced by its digest, since it may hold a secret or a prompt."""
    settings = {}
    for key, value in (arguments or {}).items():
        if value not in (None, "", {}, []) and not SECRET.search(key) and not OPERATIONAL.search(key):
            text = value if isinstance(value, str) else json.dumps(value, sort_keys=True)
            settings[prefix + key] = text if SHOWABLE.fullmatch(text) else "#" + digest_of("", text)[1:7]
    return settings


def split_weights(settings: Mapping[str, str]) -> tuple[dict[str, str], dict[str, str]]:
    """Those that choose the model's weights, and the rest."""
    weights = {key: value for key, value in settings.items() if WEIGHTS.search(key)}
    return weights, {key: value for key, value in settings.items() if key not in weights}
