"""For tools whose score is a pass: whether it takes the same of every model, and the errors that count against it."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from auditor_adapters.core.provenance import UNLIKE_PASSING, ErrorsNotice, Notice
from auditor_adapters.runs.run import Measured
from auditor_adapters.runs.trials import Models
from auditor_adapters.support.digests import hash_of
from auditor_adapters.support.names import listing

# The word by which --value knows a try that ended in an error.
ERROR = "error"
FEW_ERRORS, MOST_RULES = 3, 4
_DIFFERS, _CHOOSE = "A score does not mean the same for all, since the checks differ: ", ". Run all with the same"
# Each item's checks. A check is its name, and then anything that tells it from others of that name.
Rules = Mapping[str, Collection[tuple[str, str]]]


def unlike_passing(models: Models, fix: str = "choose one that they share with --metric") -> Iterator[Notice]:
    """Models are alike if every item that they share has the same `rules` in their notes."""
    kinds: list[tuple[dict[str, Collection[tuple[str, str]]], list[str]]] = []
    for model, one in models:
        rules: Rules = one.notes.get("rules", {})
        fitting = (kind for kind in kinds if all(kind[0].get(item, own) == own for item, own in rules.items()))
        if (kind := next(fitting, None)) is None:
            kinds.append(kind := ({}, []))
        kind[0].update(rules)
        kind[1].append(model)
    if len(kinds) < 2:
        return
    ways = [listing(sorted({n for own in r.values() for n, _ in own}), MOST_RULES) or "none" for r, _ in kinds]
    if len(set(ways)) < len(ways):
        ways = [f"{way} (#{hash_of(sorted(r.items()))[:6]})" for way, (r, _) in zip(ways, kinds, strict=True)]
    named = (f"{way} for {', '.join(dict.fromkeys(map(repr, own)))}" for way, (_, own) in zip(ways, kinds, strict=True))
    yield Notice("unlike_passing", f"{_DIFFERS}{'; '.join(named)}{_CHOOSE}, or {fix}.")


def checks_apart(notice: Notice, old: str, new: str) -> tuple[str, str] | None:
    """The checks of two models, if this warning tells them apart. A stored board has only its text."""
    if notice.code != UNLIKE_PASSING:
        return None
    kinds = notice.message.partition(_DIFFERS)[2].rpartition(_CHOOSE)[0].replace("'; ", "'\n").replace('"; ', '"\n')
    before, after = ([kind for kind in kinds.split("\n") if repr(model) in kind] for model in (old, new))
    apart = ((one, other) for one in before for other in after if one != other)
    return next(((one.partition(" for '")[0], other.partition(" for '")[0]) for one, other in apart), None)


def mark_error(measured: Measured) -> None:
    """The item that was added last ended in an error. It keeps the tool's score, unless --value gives it another."""
    measured.notes.setdefault("errors", []).append(place := len(measured.items) - 1)
    if measured.items[place].score is not None:
        measured.texts[place] = ERROR


def errors_of(models: Models, what: str, how: str) -> Iterator[Notice]:
    """`what` went wrong, and `how` the tool counts it. An error's own text may hold anything, and is never kept."""
    scored, blank, files = Counter[str](), Counter[str](), []
    for model, one in models:
        for place in one.notes.get("errors", ()):
            (blank if one.items[place].score is None else scored)[model] += 1
        files += [one.notes["file"]] if one.notes.get("errors") else []
    where = f"See {listing(dict.fromkeys(files), 3)}."

    def counts(errors: Counter[str]) -> str:
        return listing([f"{number:,} of {model}" for model, number in errors.most_common()], len(errors))

    if scored:
        many = max(scored.values()) > FEW_ERRORS
        yield ErrorsNotice(
            "many_errors" if many else "scored_errors",
            f"{'Errors may decide this result. ' * many}{what} {how}, though the model may not be at fault: "
            f"{counts(scored)}. {where} To leave those items out, add --value {ERROR}= --missing common.",
            tuple(scored.items()),
        )
    if blank:
        yield Notice("scored_errors", f"{what} are blank: {counts(blank)}. {where}")
