"""A board of published scores, and the work that it cannot do for want of items."""

from collections.abc import Sequence
from dataclasses import replace

from auditor.errors import InputError
from auditor.model.board import Benchmark, Board, chosen_scoring
from auditor.model.source import Source
from auditor.options.read import ReadOptions
from auditor_adapters.core.provenance import Notice, Provenance, Scoring
from auditor_adapters.core.published import PublishedScore, published_in
from auditor_adapters.core.scores import Scores
from auditor_adapters.support import limits
from auditor_adapters.support.groups import grouped
from auditor_adapters.table.published.titles import says_lower_is_better


def load_published(scores: Scores, provenance: Provenance, source: Source, reading: ReadOptions) -> Board:
    rows = published_in(scores)
    benchmarks, order = [], list(provenance.scoring)
    for name, own in sorted(grouped(rows, lambda row: row.benchmark).items(), key=lambda own: order.index(own[0])):
        limits.MODELS.check(len(own), source.name)
        if len({row.model for row in own}) < len(own):
            raise InputError(f"--rename would give two models of {source.name} one name. Choose another.")
        scoring = published_scoring(name, provenance.scoring[name], reading, source)
        benchmarks.append(Benchmark.of_published(name, own, scoring))
    limits.PAIRS.check(sum(len(b.models) * (len(b.models) - 1) // 2 for b in benchmarks), source.name)
    said = (notice for notice in provenance.notices if _still_holds(notice, benchmarks, reading))
    notices = (*said, _scores_alone(rows, benchmarks))
    return Board(source, tuple(benchmarks), "pairwise", notices, entries=provenance.entries)


def published_scoring(name: str, default: Scoring, reading: ReadOptions, source: Source) -> Scoring:
    """--range says how a table's figures are to be read, so it has done its work by now."""
    from_table = source.kind in ("file", "dataframe") and any("unit" in origin.columns for origin in source.origins)
    if reading.range not in (None, default.range) and not from_table:
        raise InputError(f"The unit of the published scores of {source.name} is known. Leave out --range.")
    for title in (name, *(origin.columns.get("score", "") for origin in source.origins)):
        if {says_lower_is_better(title), reading.lower_is_better} == {True, False}:
            raise InputError(
                f"{source.name}: {title!r} states its own direction. Leave out "
                f"--{'lower' if reading.lower_is_better else 'higher'}-is-better, and mark each header with ↓ or ↑."
            )
    return replace(chosen_scoring(name, default, reading), range=default.range)


def _still_holds(notice: Notice, benchmarks: Sequence[Benchmark], reading: ReadOptions) -> bool:
    """An option, now or at the pull, settles a doubtful direction."""
    if notice.code != "doubtful_direction":
        return True
    upward = (f"{own.name}: " if own.name else "" for own in benchmarks if not own.scoring.lower_is_better)
    return reading.lower_is_better is None and notice.message.startswith(tuple(upward))


def refuse_item_work(
    where: str, reading: ReadOptions, notices: Sequence[Notice] = (), *, by_item: bool = False
) -> None:
    said = f"{where} has published scores and no items"
    options = reading.given("group", "chance", "human", "labels")
    if any(reading.value):
        options.append("--value")
    if reading.missing not in (None, "pairwise"):
        options.append(f"--missing {reading.missing}")
    if by_item or reading.explains or reading.batches is not None:
        logging = "".join(f" {notice.message}" for notice in notices if notice.code == "no_samples")
        raise InputError(
            f"{said}, and this needs each model's score on each item.{logging} "
            "`auditor audit` and `auditor pair` say what the scores alone show."
        )
    if options:
        raise InputError(f"{said}, so it cannot take {options[0]}.")


def _scores_alone(rows: Sequence[PublishedScore], benchmarks: Sequence[Benchmark]) -> Notice:
    plain = {benchmark.name for benchmark in benchmarks if benchmark.scoring.average == "micro"}
    counted = any(row.scale == "right_or_wrong" and row.error is None and row.benchmark in plain for row in rows)
    taken = ", taken as plain means over the same items" if counted else ""
    return Notice(
        "scores_alone",
        f"This rests on the scores alone{taken}. The items would "
        "settle each lead that depends on them, narrow the ranks, and show whether a lead holds across subjects.",
    )
