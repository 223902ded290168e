"""Bootstrap resamples as count matrices, so that one matrix product resamples every pair at once."""

from collections.abc import Iterator

import numpy as np

from auditor_stats.base.arrays import Floats, Ints, batches


def canonical_order(*tables: Floats) -> Ints:
    """An order of the items (the last axis) that depends only on their values."""
    return np.lexsort(np.vstack([table.reshape(-1, table.shape[-1]) for table in tables]))


def resample_counts(items: int, resamples: int, seed: int, width: int = 0) -> Iterator[Floats]:
    """Blocks of rows that say how often each item is drawn. `width` is what the caller derives from each row."""
    random = np.random.default_rng(seed)
    for block in batches(resamples, max(items, width)):
        rows = block.stop - block.start
        cells = random.integers(0, items, (rows, items)) + items * np.arange(rows)[:, None]
        yield np.bincount(cells.ravel(), minlength=rows * items).reshape(rows, items).astype(float)
