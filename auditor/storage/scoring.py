"""How a stored board is scored stays as it is from pull to pull, until an option changes it."""

from collections.abc import Iterator
from dataclasses import replace

from auditor_adapters.core.provenance import Provenance, Scoring, Voting
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.names import listing, option, quoted


def with_kept_scoring(new: Provenance, last: Provenance | None) -> Provenance:
    if last is None or new.votes:
        return new
    return replace(new, scoring={name: _kept(name, new, last) for name in new.scoring})


def _kept(name: str, new: Provenance, last: Provenance) -> Scoring:
    """A table says nothing of its scoring. A harness does, and its word counts where the metric is another."""
    own, is_table = new.scoring[name], any(origin.columns for origin in new.origins)
    before = last.scoring.get(name)
    # A table's new benchmark is scored like the others, where they agree.
    if before is None and is_table and len({(s.range, s.lower_is_better) for s in last.scoring.values()}) == 1:
        before = replace(next(iter(last.scoring.values())), chance=None)
    if before is None or own.weighted or before.weighted or (own.metric, own.detail) != (before.metric, before.detail):
        return own
    if new.published and (is_table or _metrics(name, new) == _metrics(name, last)):
        # A table's header may have gained its arrow since.
        lower = before.lower_is_better or (is_table and own.lower_is_better)
        return replace(own, lower_is_better=lower, average=before.average if is_table else own.average)
    if is_table:
        return replace(before, cluster_noun=own.cluster_noun)
    if _metrics(name, new) != _metrics(name, last):
        return own
    kept = replace(own, lower_is_better=before.lower_is_better, range=own.range or before.range)
    return replace(kept, chance=own.chance or before.chance)


def _metrics(benchmark: str, provenance: Provenance) -> set[str | None]:
    return {origin.metric for origin in provenance.origins if (origin.task or "").partition("/")[0] == benchmark}


def scoring_changes(last: Provenance | None, new: Provenance) -> Iterator[str]:
    """A sentence for each change, with the benchmarks that it concerns."""
    changes = [
        (name, f"{now}, where it was {then}")
        for name, scoring in new.scoring.items()
        if last and name in last.scoring
        for now, then in zip(_in_words(scoring), _in_words(last.scoring[name]), strict=True)
        if now != then
    ]
    if last and last.votes and new.votes and (now := _rules(new.votes)) != (then := _rules(last.votes)):
        yield f"The scoring changed: it is now {now}, where it was {then}."
    for said, same in grouped(changes, lambda change: change[1]).items():
        names = listing((name for name, _ in same if name), 3)
        yield f"The scoring{names and f' of {names}'} changed: it is now {said}."


def lost_clusters(last: Provenance | None, new: Provenance) -> Iterator[str]:
    """Apart from the other changes, since it alters no score and so restarts no claim."""
    if last and (lost := _cluster_columns(last) - _cluster_columns(new)):
        taken = f"those of {quoted(sorted(own))}" if (own := _cluster_columns(new)) else "gone"
        yield (
            f"The clusters are now {taken}, where they were those of {quoted(sorted(lost))}, so a lead may be called "
            f"otherwise. To keep them, add {option('--cluster-column', min(lost))}."
        )


def _cluster_columns(provenance: Provenance) -> set[str]:
    return {origin.columns["cluster"] for origin in provenance.origins if "cluster" in origin.columns}


def _rules(voting: Voting) -> str:
    """An anchor changes no gap, and is not among them."""
    ties = "ties as half a win" if voting.ties == "half" else "ties left out"
    return f"{ties}, with {listing(sorted(voting.control), 100) or 'nothing'} held equal"


def _in_words(scoring: Scoring) -> tuple[str, ...]:
    # A weighted range follows from the items, and is nobody's choice.
    ends = None if scoring.weighted else scoring.range
    return (
        f"{'lower' if scoring.lower_is_better else 'higher'} is better",
        f"on a range from {ends[0]:.12g} to {ends[1]:.12g}" if ends else "on no declared range",
        f"a {scoring.average} average",
        " ".join(filter(None, (scoring.metric or "a mean", scoring.detail))),
    )
