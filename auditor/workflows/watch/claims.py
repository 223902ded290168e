"""A watched board's claims: their statuses, which of them turned, and what to beware of."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace

from auditor.analyses.audit.claims import decide, withheld
from auditor.analyses.audit.records import ClaimResult, PairResult
from auditor.errors import AuditorError
from auditor.model.claim import Claim, Look
from auditor.model.kinds import WORDS
from auditor.model.source import OVERALL
from auditor.storage import changes
from auditor.storage.database import opened
from auditor.workflows.watch.audited import Audited, pair_key
from auditor.workflows.watch.results import Change
from auditor.workflows.watch.watchlist import Watched
from auditor_adapters.core.provenance import UNKNOWN_MODEL, UNNAMED, Notice
from auditor_adapters.support.names import listing, suggest


@dataclass(frozen=True)
class CheckedClaims:
    """`statuses` and `looks` are for the next check. `errors` has the claims that cannot be asked of the board."""

    statuses: dict[str, str]
    looks: dict[str, list[Look]] = field(default_factory=dict)
    results: list[ClaimResult] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def check_claims(
    watched: Watched, now: Audited, unread: set[str], last_statuses: Mapping[str, str], *, rescored: bool
) -> CheckedClaims:
    """A board that is `rescored`, in another direction, range or average, starts its looks again."""
    checked = CheckedClaims(dict(last_statuses))
    if not watched.claims:
        return checked
    with opened(watched.reading.db) as store:
        revised, looks = changes.revisions(store, watched.name), changes.looks(store, watched.name)
        models = store.ever(watched.name, "model") | (unread - {UNKNOWN_MODEL})
        benchmarks = store.ever(watched.name, "benchmark")
    # The option `best` drops only models that rank too low to matter.
    lost_models = set() if watched.reading.best else models - {*now.board.models}
    lost_benchmarks = benchmarks - {ranking.name for ranking in now.rankings} - {UNNAMED}
    if rescored:
        checked.looks.update(looks := {key: [] for key in looks})
    for position, claim in enumerate(watched.claims, 1):
        if fault := _unknown_name(claim, models, benchmarks):
            checked.errors.append(f"{watched.place}, claim {position}: {fault}")
            continue
        key, since = json.dumps(asdict(claim)), _record_since(claim, revised)
        earlier = [look for look in looks.get(key, []) if look.snapshot >= since]
        try:
            result, warnings, new_looks = decide(claim, now.rankings, now.board, now.criteria, earlier)
        except AuditorError as error:
            checked.errors.append(f"{watched.place}, claim {position}: {error}")
            continue
        checked.warnings.extend(warnings)
        before = checked.statuses.get(key)
        still_refuted = result.status == before == "refuted"
        if not still_refuted and (unknown := withheld(result, unread)) is not None:
            # Not known is not changed: the last status is kept for when they can be read again.
            checked.results.append(unknown)
            continue
        result = replace(result, record_since=since, caveats=tuple(_losses(result, lost_models, lost_benchmarks)))
        if new_looks:
            checked.looks[key] = [*earlier, *new_looks]
        checked.results.append(result)
        checked.changes.extend(_turned(watched.name, result, before))
        checked.warnings.extend(_many_looks_cautions(claim, result))
        checked.statuses[key] = result.status
    pairs = _deciding_pairs(now, checked.results)
    checked.results[:] = (
        replace(own, call=pair.call if pair else None) for own, pair in zip(checked.results, pairs, strict=True)
    )
    checked.warnings.extend(_cluster_cautions(checked.results, pairs))
    return checked


def _unknown_name(claim: Claim, models: Collection[str], benchmarks: set[str]) -> str | None:
    """A name that the board has never had is a slip. One that it has lost only leaves the claim undecided."""
    for model in filter(None, (claim.model, claim.other)):
        if model not in models:
            return f"there is no model {model!r}. {suggest(model, models)}"
    named = benchmarks - {UNNAMED}
    if len(benchmarks) > 1:
        named.add(OVERALL)
    if claim.benchmark is not None and claim.benchmark not in named:
        return f"there is no benchmark {claim.benchmark!r}. {suggest(claim.benchmark, named)}"
    return None


def _losses(result: ClaimResult, models: set[str], benchmarks: set[str]) -> Iterator[str]:
    """Models and benchmarks are retired on purpose too, so the claim stands. But it has become an easier one."""
    lost = [*sorted(benchmarks) * (result.benchmark in (None, OVERALL)), *sorted(models) * (result.other is None)]
    if result.passed and lost:
        yield f"That is without {listing(lost, 3)}, which the board once had."


def _record_since(claim: Claim, revised: Sequence[tuple[str, str, int]]) -> int:
    """A regrade starts the record again: the guarantee over many looks covers only items that were added since."""
    own = (
        snapshot
        for benchmark, model, snapshot in revised
        if claim.benchmark in (None, OVERALL, benchmark)
        and (claim.other is None or model in (claim.model, claim.other))
    )
    return max(own, default=1)


def _turned(board: str, result: ClaimResult, before: str | None) -> Iterator[Change]:
    """A new claim is news only if it is refuted."""
    is_news = result.status == "refuted" if before is None else result.status != before
    if is_news:
        was = f", and was {before}" if before else ""
        yield Change(
            board=board,
            kind="claim_changed",
            message=f"The claim that {result.claim} is {result.status}{was}.",
            benchmark=result.benchmark,
            model=result.model,
            other=result.other,
            before=before,
            after=result.status,
        )


def _many_looks_cautions(claim: Claim, result: ClaimResult) -> Iterator[Notice]:
    if claim.test == "anytime" and result.test == "fixed":
        yield Notice(
            "no_anytime",
            f"The claim that {result.claim} is decided by the fixed interval, which does not hold over many "
            "looks. The anytime one needs a single benchmark's own scores, with a known range. "
            'Give the claim test = "spending", which holds for any scores.',
        )
    elif result.test != "fixed" and result.record_since != 1:
        words = WORDS[result.ranking_kind]
        yield Notice(
            "record_restarted",
            f"{words.evidence.capitalize()} behind the claim that {result.claim} were "
            f"revised in snapshot {result.record_since}. Its guarantee covers the looks since then, and not "
            f"repeated reruns of the same {words.items}.",
        )


def _deciding_pairs(now: Audited, results: Sequence[ClaimResult]) -> list[PairResult | None]:
    chosen: dict[str, list[tuple[str, str]]] = {}
    for result in results:
        if result.rival:
            chosen.setdefault(result.decided_on or UNNAMED, []).append((result.model, result.rival))
    pairs = now.pairs(chosen)
    return [pairs[pair_key(own.decided_on, own.model, own.rival)] if own.rival else None for own in results]


def _cluster_cautions(results: Sequence[ClaimResult], pairs: Sequence[PairResult | None]) -> Iterator[Notice]:
    """A claim is about these clusters. Say so where its support would not carry to others."""
    for result, pair in zip(results, pairs, strict=True):
        if not result.passed or pair is None or pair.cluster_ci_low is None or pair.cluster_ci_high is None:
            continue
        words = WORDS[result.ranking_kind]
        least_lead = pair.cluster_ci_low if pair.a == result.model else -pair.cluster_ci_high
        if least_lead <= -result.margin:
            yield Notice(
                "claim_within_clusters",
                f"The claim that {result.claim} is supported on these clusters of {words.items}, but not on "
                f"others like them. `auditor pair` {words.pair_shows}.",
            )
