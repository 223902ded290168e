"""The sandwich in which one voter's or one question's votes count as one draw."""

from dataclasses import dataclass

import numpy as np

from auditor_stats.base.arrays import Floats, Ints, divide
from auditor_stats.votes.fit import Fit
from auditor_stats.votes.matches import NO_CLUSTER


@dataclass(frozen=True)
class Clustered:
    """`covariance` has the factor G/(G − 1). `shared` counts the clusters in which two models both have votes.

    A cluster's part in a model's variance is about its votes over the square of all the model's. `parts` has the
    sums of the products of those.
    """

    clusters: int
    covariance: Floats
    shared: Floats
    parts: Floats
    votes: Floats

    @classmethod
    def of(cls, fit: Fit) -> "Clustered":
        # Only a board with clusters pays for this import.
        from scipy.sparse import csr_array, hstack

        rows, k = fit.matches, fit.matches.models
        alone = rows.cluster == NO_CLUSTER
        own, single = rows.take(~alone) if alone.any() else rows, rows.take(alone)
        sums = own.count * fit.residuals[~alone]
        size = int(own.cluster.max(initial=0)) + 1

        def table(on_a: Floats, on_b: Floats) -> "csr_array":
            halves = ((on_a, own.a), (on_b, own.b))
            first, second = (csr_array((cells, (own.cluster, side)), shape=(size, k)) for cells, side in halves)
            return first + second

        features = [csr_array(np.bincount(own.cluster, sums * column, size)[:, None]) for column in own.features.T]
        scores = hstack([table(sums, -sums), *features], format="csr")
        meat = (scores.T @ scores).toarray() + single.gram(single.count * fit.residuals[alone] ** 2)
        counts, votes = table(own.count, own.count), rows.by_model(rows.count)
        present, singles = (counts > 0).astype(float), np.abs(single.gram(single.count)[:k, :k])
        clusters = np.count_nonzero(np.bincount(own.cluster)) + round(single.count.sum())
        return cls(
            clusters,
            fit.bread @ meat @ fit.bread * clusters / max(clusters - 1, 1),
            (present.T @ present).toarray() + singles,
            ((counts.T @ counts).toarray() + singles) / np.outer(votes, votes) ** 2,
            votes,
        )

    def holding(self, a: Ints, b: Ints) -> Floats:
        """The clusters in which either model has a vote."""
        return np.rint(self.shared[a, a] + self.shared[b, b] - self.shared[a, b])

    def df(self, a: Ints, b: Ints) -> Floats:
        """Satterthwaite's, so that a few busy voters count as few. With clusters of one size it is G − 1."""
        squares = self.parts[a, a] + self.parts[b, b] + 2 * self.parts[a, b]
        return np.maximum(divide((1 / self.votes[a] + 1 / self.votes[b]) ** 2, squares) - 1, 1)
