"""A harness's arguments as what tells runs apart, with no secret in them."""

import json
import re
from collections.abc import Mapping
from typing import Any

from auditor_adapters.support.digests import hash_of
from auditor_adapters.support.names import plain

SECRET = re.compile(r"token(?!s|iz)|key|secret|passw|auth|credential|header")
# Arguments about a tokenizer's tokens only sound like secrets.
NO_SECRET = re.compile(r"(bos|eos|pad|think|end|stop|prefix)_token|token_(limit|id)")
# These change how fast a run is, or where, and not what it answers.
OPERATIONAL = re.compile(
    r"device|batch|parallel|gpu|memory|cache_dir|offload|trust_remote|concurren|connections|retries|timeout|eager"
)
WEIGHTS = re.compile(r"revision|dtype|precision|peft|delta|lora|adapter|quant|gptq|gguf|load_in|subfolder")
NAMED = re.compile(rf"{WEIGHTS.pattern}|effort|language|^(solver|chat|system|config)$")
WORD_OR_PATH = re.compile(r"[\w./+-]{1,200}")
NUMBER = re.compile(r"-?[\d.]{1,8}|true|false|none", re.IGNORECASE)


def as_settings(arguments: Mapping[str, Any] | None) -> dict[str, str]:
    """Numbers, and the values of keys that are known to be harmless, stay. Any other gives way to its digest."""
    settings = {}
    for key, value in (arguments or {}).items():
        name = plain(key)
        secret = SECRET.search(name) and not NO_SECRET.search(name)
        if value in (None, "", {}, []) or OPERATIONAL.search(name) or secret:
            continue
        text = value if isinstance(value, str) else json.dumps(value, sort_keys=True)
        harmless = NUMBER.fullmatch(text) or (NAMED.search(name) and WORD_OR_PATH.fullmatch(text))
        settings[key] = text if harmless else f"#{hash_of(text)[:6]}"
    return settings


def split_weights(settings: Mapping[str, str]) -> tuple[dict[str, str], dict[str, str]]:
    """Those that choose the model's weights, and the rest."""
    weights = {key: value for key, value in settings.items() if WEIGHTS.search(key)}
    return weights, {key: value for key, value in settings.items() if key not in weights}
