"""The ids of a label sheet's rows, which are a storage format.

An id is a digest of the row's model, item and run, and then a short one of the judge's score. So the sheet shows
neither, needs no key file, and is known not to belong to other data.
"""

import json
import math
import re
from hashlib import sha256

# Control characters are escaped in capitals.
_ESCAPE = re.compile(r"\\(u00[01][a-f]|.)")


def answer_id(benchmark: str, model: str, item: str, run: str | None, level: str | None) -> str:
    names = json.dumps([benchmark, model, item, run, level], ensure_ascii=False, separators=(",", ":"))
    names = _ESCAPE.sub(lambda escape: escape[0][:2] + escape[0][2:].upper(), names)
    return "r" + sha256(names.encode()).hexdigest()[:14]


def score_seal(answer: str, score: float | None) -> str:
    return sha256(f"{answer}{math.nan if score is None else score:z.6g}".encode()).hexdigest()[:4]
