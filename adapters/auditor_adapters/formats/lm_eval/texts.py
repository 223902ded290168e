"""A sample's texts. The question comes from its document, since a prompt's chat template would tell the model."""

from collections.abc import Mapping
from typing import Any

from auditor_adapters.core.texts import Texts, chosen, likeliest
from auditor_adapters.support.names import plain
from auditor_adapters.table.headers import ANSWER_KEYS, TEXT_NAMES

PASSAGES = ("context", "passage", "narrative", "article", "story")


def texts_of(row: Mapping[str, Any]) -> Texts:
    doc = {plain(name): value for name, value in (row.get("doc") or {}).items()}
    choices = doc.get("choices") or doc.get("options") or [doc[name] for name in doc if name[:-1] == "choice"]
    choices = choices.get("text") if isinstance(choices, dict) else choices
    if asked := next((doc[name] for name in TEXT_NAMES["question"] if doc.get(name)), None):
        question = [*(doc[name] for name in PASSAGES if doc.get(name)), asked]
    else:
        question = [f"{name}: {value}" for name, value in doc.items() if name not in ANSWER_KEYS and value != choices]
    responses, target = [_first(response) for response in row.get("resps") or []], row.get("target")
    if not any(isinstance(response, list) for response in responses):
        return Texts.of([*question, *([choices] if isinstance(choices, str) else [])], responses, target, choices)
    # Each choice was a request of its own, and its response is a log-likelihood.
    arguments = row.get("arguments") or []
    requests = [list(one.values()) for one in arguments.values()] if isinstance(arguments, dict) else arguments
    endings = [request[1] for request in requests if len(request) > 1]
    if len(set(map(str, endings))) < 2:
        # The requests differ in their beginnings, which hold the template.
        endings = [f"choice {number}" for number in range(1, len(responses) + 1)]
    elif str(target).isdecimal():
        target = chosen(endings, int(str(target))) or target
    answer = likeliest(endings, [float(response[0]) for response in responses]) if len(responses) > 1 else ""
    return Texts.of(question, answer, target, choices if isinstance(choices, list) and choices else endings)


def _first(repeats: Any) -> Any:
    return repeats[0] if isinstance(repeats, list) and repeats else repeats
