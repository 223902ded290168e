"""A kind of ranking that has no items meets the protocol, and everything after it works unchanged."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from auditor.analyses.audit.auditor import Auditor
from auditor.analyses.diff.differ import Differ
from auditor.loading.sides import Sides
from auditor.model.board import Board
from auditor.model.claim import Claim
from auditor.model.source import Source
from auditor.options.criteria import Criteria, DiffGate
from auditor.options.read import ReadOptions
from auditor.output.markdown import to_markdown
from auditor.rankings.gaps import MeanGaps
from auditor.rankings.protocol import PairTests, Ranking
from auditor_adapters import Provenance
from auditor_stats.paired.estimates import Estimate

ERROR, VOTES = 10.0, 400.0


class Ratings(Ranking):
    """Independent ratings, each with the same standard error."""

    name, benchmarks, models, scores = "", (), ("a", "b", "c"), np.array([1000.0, 1100.0, 1010.0])
    items, range, lower_is_better, in_points = 1200, None, False, False
    test = "t"

    def gaps(self, a, b):
        n, se = np.full(len(a), VOTES), np.full(len(a), ERROR * np.sqrt(2))
        return MeanGaps(Estimate(n, self.scores[a] - self.scores[b], n * se**2, se, n - 1, n), np.inf)

    def test_pairs(self, a, b):
        gaps = self.gaps(a, b)
        return PairTests(gaps.p, gaps.gap, True, (a[:0], b[:0]))

    def score_interval(self, alpha):
        return stats.norm.interval(1 - alpha, self.scores, ERROR)

    def model_columns(self, alpha):
        low, high = self.score_interval(alpha)
        return {"n": np.full(3, VOTES), "ci_low": low, "ci_high": high}

    def why_untested(self, *, any_evidence, any_p):
        return None

    def cautions(self, found, criteria):
        return []


@pytest.fixture
def auditor(monkeypatch):
    monkeypatch.setattr("auditor.analyses.audit.auditor.rankings_of", lambda *_: ([Ratings()], []))
    benchmark = SimpleNamespace(name="", models=Ratings.models, item_scores=None)
    return Auditor(Board(Source.of(Provenance("toy"), "arena", "file"), (benchmark,), "pairwise", ()), Criteria())


def test_it_is_audited_and_shown(auditor):
    audit = auditor.audit(ReadOptions())
    assert [(m.model, m.rank_low, m.rank_high) for m in audit.models] == [("b", 1, 1), ("c", 2, 3), ("a", 2, 3)]
    assert [pair.verdict for pair in audit.pairs] == ["resolved", "unresolved"]
    assert audit.pairs[1].p_value == pytest.approx(2 * stats.t.sf(10 / (ERROR * np.sqrt(2)), VOTES - 1))
    assert "b is first, by 90.0. That lead is real" in to_markdown(audit.page())
    assert audit.plot("map").axes


@pytest.mark.parametrize(
    ("a", "b", "status"), [("b", "c", "supported"), ("c", "a", "undecided"), ("a", "b", "refuted")]
)
def test_its_claims_are_decided(auditor, a, b, status):
    pair = auditor.pair(a, b, ReadOptions(), Claim(a, "beats", b, 0.0, None, "anytime", 0.05))
    assert (pair.requirement.status, pair.requirement.test) == (status, "fixed")


def test_it_has_a_diff_and_a_gate(auditor, monkeypatch):
    monkeypatch.setattr("auditor.analyses.diff.differ.rankings_of", lambda *_: ([Ratings()], []))
    result = Differ(Sides(auditor.board, "b", "c", ("b", "c"), ("toy", "toy")), Criteria()).diff(DiffGate("worse"))
    [row] = result.benchmarks
    assert (row.old, row.new, row.outcome, row.broken, result.gate.passed) == (1100, 1010, "worse", None, False)
    assert (row.ci_low, row.ci_high) == pytest.approx(stats.t.interval(0.95, VOTES - 1, -90, ERROR * np.sqrt(2)))
    assert "NEW is worse by 90" in to_markdown(result.page())
