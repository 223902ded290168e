"""Working out a diff from its two sides."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from auditor.analyses.diff.changes import Contrast, Tested, tested
from auditor.analyses.diff.differences import differences
from auditor.analyses.diff.gates import Gatekeeper, check_margin
from auditor.analyses.diff.items import Counts, ItemChanges
from auditor.analyses.diff.records import Change, ChangedItem, DiffSettings
from auditor.analyses.diff.result import Diff
from auditor.analyses.labelling import Labelling
from auditor.errors import InputError
from auditor.loading.sides import Sides
from auditor.model.board import about
from auditor.model.source import OVERALL
from auditor.options.criteria import Criteria, DiffGate
from auditor.rankings.cautions import large_amount
from auditor.rankings.protocol import Findings
from auditor.rankings.standings import rankings_of
from auditor_adapters.core.provenance import Notice
from auditor_adapters.support.names import count, listing, quoted
from auditor_stats.base.least import MIN_ITEMS
from auditor_stats.base.records import finite

# Warnings about ranks and lenses that a diff does not show, or about what it says in its own way.
BESIDE_THE_POINT = {
    *("unlike_settings", "seeds_apart", "overall_unlike_mean", "missing_items", "missing_pairwise"),
    *("identical_models", "few_clusters", "no_range"),
}
FURTHER_COUNTS = ("only_a", "only_b", "n_labels")


class Differ:
    def __init__(self, sides: Sides, criteria: Criteria) -> None:
        self.sides, self.criteria = sides, criteria
        self._check_shared_benchmark()
        rankings = rankings_of(sides.board, criteria)[0]
        both = [Contrast(own, sides.old, sides.new) for own in rankings if {sides.old, sides.new} <= set(own.models)]
        self.rankings = [ranking for ranking in rankings if ranking.name != OVERALL]
        self.contrasts = [contrast for contrast in both if contrast.ranking.name != OVERALL]
        self.overall = [contrast for contrast in both if contrast.ranking.name == OVERALL]
        if not any(contrast.gaps.n[0] for contrast in self.contrasts):
            raise InputError(
                "OLD and NEW have no item id in common. Run both on the same items or, if only their ids "
                "differ, pair them with --match question or --match row."
            )
        self.items = {
            benchmark.name: ItemChanges(benchmark, sides.old, sides.new)
            for contrast in self.contrasts
            for benchmark in contrast.ranking.benchmarks
            if benchmark.item_scores is not None
        }

    def diff(self, gate: DiffGate) -> Diff:
        sides, criteria = self.sides, self.criteria
        check_margin(gate.margin, self.rankings)
        gaps, looks = [contrast.gaps for contrast in self.contrasts], self.rankings[0].looks
        tests = here = tested(gaps, criteria, looks)
        if any(test.over_runs for test in tests):
            here = tested(gaps, replace(criteria, lenses=("fixed",)), looks)
        benchmarks = tuple(
            replace(self._row(contrast, test), worse_here=fixed.outcome == "worse" != test.outcome)
            for contrast, test, fixed in zip(self.contrasts, tests, here, strict=True)
        )
        parts = [(whole.ranking.name, part) for whole in self.contrasts for part in whole.by_cluster()]
        part_tests = tested([part.gaps for _, part in parts], criteria)
        clusters = tuple(self._row(part, test, name) for (name, part), test in zip(parts, part_tests, strict=True))
        overall = [self._row(own, tested([own.gaps], criteria)[0]) for own in self.overall]
        decided = Gatekeeper(sides, self.rankings, self.contrasts, tests, here, criteria).result(gate)
        nouns = {contrast.ranking.cluster_noun for contrast in self.contrasts if contrast.ranking.clusters}
        noun = nouns.pop() if len(nouns) == 1 else "clusters"
        notices = (
            *sides.board.notices,
            *large_amount("margin", gate.margin, self.rankings),
            *self._unshared(benchmarks),
            *self._cautions(),
            *self._small_clusters(noun),
        )
        if gate.require:
            unsettled, asked = int(decided.status == "undecided"), "claim"
        else:
            unsettled, asked = sum(test.outcome == "too_close" for test in tests), "gap"
        return Diff(
            source=sides.board.source,
            old=sides.names[0],
            new=sides.names[1],
            settings=DiffSettings(criteria.alpha, criteria.lenses, sides.board.missing),
            differences=differences(sides),
            benchmarks=benchmarks,
            overall=next(iter(overall), None),
            cluster_noun=noun,
            clusters=clusters,
            gate=decided if gate.require or gate.fail_if else None,
            warnings=tuple(notice for notice in notices if notice.code not in BESIDE_THE_POINT),
            labelling=Labelling.of(sides.board.rounds, criteria.alpha, unsettled, asked, notices),
            checked_gate=decided,
            has_items=bool(self.items),
            right_or_wrong=all(own.binary for ranking in self.rankings for own in ranking.benchmarks),
        )

    def changed_items(self) -> list[ChangedItem]:
        return [item for own in self.items.values() for item in own.changed()]

    def _check_shared_benchmark(self) -> None:
        sides = self.sides
        old, new = ([b.name for b in sides.board.benchmarks if model in b.models] for model in (sides.old, sides.new))
        if set(old).isdisjoint(new):
            has = (quoted(own, 3) if any(own) else "one with no name" if own else "no scores" for own in (old, new))
            said = "OLD has {}, and NEW has {}.".format(*has)
            why = " ".join(
                notice.message
                for notice in sides.board.notices
                if notice.code in ("other_metric", "no_scores", "too_few_runs", "unscorable_models")
            )
            raise InputError(f"OLD and NEW have no benchmark in common. {said} {why}".rstrip())

    def _row(self, contrast: Contrast, test: Tested, within: str | None = None) -> Change:
        """A cluster is `within` a benchmark."""
        ranking, gaps = contrast.ranking, contrast.gaps
        benchmark, cluster = (ranking.name, None) if within is None else (within, ranking.name)
        further = {name: int(column[0]) for name, column in gaps.counts().items() if name in FURTHER_COUNTS}
        if benchmark in self.items:
            counts = self.items[benchmark].counts(cluster)
        else:
            counts = Counts(further.get("only_b"), further.get("only_a"))
        new, old = (finite(float(score[0])) for score in ranking.shared_scores(*contrast.pair))
        return Change(
            benchmark=benchmark or None,
            cluster=cluster,
            n=int(gaps.n[0]),
            old=old,
            new=new,
            change=finite(test.gap + 0.0),
            ci_low=finite(test.low),
            ci_high=finite(test.high),
            p_value=finite(test.p),
            p_adjusted=finite(test.adjusted),
            outcome=test.outcome,
            old_lacks=contrast.lacks[0],
            new_lacks=contrast.lacks[1],
            over_runs=test.over_runs,
            in_points=ranking.in_points,
            metric=ranking.metric,
            metric_detail=ranking.metric_detail,
            n_labels=further.get("n_labels"),
            lower_is_better=all(own.scoring.lower_is_better for own in ranking.benchmarks),
            **counts._asdict(),
        )

    def _unshared(self, rows: Sequence[Change]) -> Iterator[Notice]:
        for side, model in (("OLD", self.sides.old), ("NEW", self.sides.new)):
            if lacking := [own.name for own in self.sides.board.benchmarks if model not in own.models]:
                yield Notice("one_model", f"Not compared, since {side} has no scores there: {listing(lacking)}.")
        for row in rows:
            lacks = {"OLD": row.old_lacks, "NEW": row.new_lacks}
            if said := [f"{side} lacks {count(items, 'item')}" for side, items in lacks.items() if items]:
                message = f"{listing(said)}. The figures are on the {row.n:,} that both have."
                yield about(row.benchmark or "", Notice("unshared_items", message))

    def _cautions(self) -> Iterator[Notice]:
        for contrast in self.contrasts:
            ranking = contrast.ranking
            found = Findings(np.ravel(contrast.pair), np.arange(len(ranking.models)))
            yield from (about(ranking.name, notice) for notice in ranking.cautions(found, self.criteria))

    def _small_clusters(self, noun: str) -> Iterator[Notice]:
        divided = (own for own in self.contrasts if len(own.ranking.clusters) > 1)
        sizes = [n for own in divided for _, n, _ in own.ranking.cluster_gaps(*np.ravel(own.pair).tolist())]
        if small := sum(size < MIN_ITEMS for size in sizes):
            said = f"{small:,} of {len(sizes):,} {noun} have under {MIN_ITEMS} shared items"
            yield Notice("untested_clusters", f"{said}, and are not tested by themselves.")
