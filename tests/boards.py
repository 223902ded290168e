"""Small boards for tests, and the way to real ones."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"


def shared(path):
    """A file of other people's results, which lies beside the checkout and is no part of it."""
    if not (SHARED / path).exists():
        pytest.skip(f"needs real results that are not in the repository: ../shared/{path}")
    return SHARED / path


def seeds(thorough, quick=1):
    """The seeds to try, which are more under the profile `thorough`."""
    return range(thorough if settings.get_current_profile_name() == "thorough" else quick)


def examples(quick):
    """For a property whose examples are slow. The profile `thorough` tries ten times as many."""
    most = 10 * quick if settings.get_current_profile_name() == "thorough" else quick
    return settings(max_examples=most, suppress_health_check=[HealthCheck.function_scoped_fixture])


def table(scores, clusters=None, **constant):
    """A long table from each model's list of scores. None leaves the row out."""
    rows = [
        {"model": model, "item": f"q{i}", "score": score} | ({} if clusters is None else {"cluster": str(clusters[i])})
        for model, row in scores.items()
        for i, score in enumerate(row)
        if score is not None
    ]
    return pd.DataFrame(rows).assign(**constant)


def wins(only_a, only_b, n, **constant):
    """Models A and B with these lone wins. Of the other items, both get every second one right."""
    rest = [i % 2 for i in range(n - only_a - only_b)]
    return table({"A": [1] * only_a + [0] * only_b + rest, "B": [0] * only_a + [1] * only_b + rest}, **constant)


def random_board(seed, kind="binary", models=5, items=120, clusters=6, missing=0.0, **constant):
    random = np.random.default_rng(seed)
    cluster = np.sort(random.integers(0, max(clusters, 1), items))
    latent = (
        random.normal(0, 0.9, (models, 1))
        + random.normal(0, 1, items)
        + random.normal(0, 0.5, (models, max(clusters, 1)))[:, cluster]
        + random.normal(0, 1, (models, items))
    )
    scores = {"binary": (latent > 0) * 1.0, "fraction": 1 / (1 + np.exp(-latent)), "unbounded": 50 + 9 * latent}[kind]
    rows = {f"m{m}": [None if random.random() < missing else x for x in scores[m]] for m in range(models)}
    return table(rows, cluster if clusters else None, **constant)


def judged_board(seed=0, skill=(0.4, 0, -0.4), bias=(0, 0, 0), items=300, labels=60):
    """Simulated ratings from 1 to 5: a judge's on every item, and a person's on a random few."""
    random = np.random.default_rng(seed)
    shape = len(skill), items
    quality = 3 + np.array(skill)[:, None] + random.normal(0, 0.5, items) + random.normal(0, 0.7, shape)
    judge = quality + np.array(bias)[:, None] + random.normal(0, 0.3, shape)
    human = np.where(random.permutation(items) < labels, np.clip(np.round(quality), 1, 5), np.nan)
    return table({f"m{i}": np.clip(np.round(row), 1, 5) for i, row in enumerate(judge)}).assign(human=human.ravel())


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, pd.DataFrame):
        content = content.to_csv(index=False)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def codes(result):
    return [warning.code for warning in result.warnings]


def said(result, code):
    return " ".join(warning.message for warning in result.warnings if warning.code == code)


def figures(result):
    """A result's JSON without what says where it came from."""
    return {key: value for key, value in result.to_dict().items() if key in ("summary", "models", "pairs")}


def assert_close(found, expected, rel=1e-9, path=""):
    """Nested data are equal, but for the rounding of floats."""
    if isinstance(expected, dict):
        assert found.keys() == expected.keys(), path
        for key in expected:
            assert_close(found[key], expected[key], rel, f"{path}.{key}")
    elif isinstance(expected, list):
        assert len(found) == len(expected), path
        for i, (one, other) in enumerate(zip(found, expected, strict=True)):
            assert_close(one, other, rel, f"{path}[{i}]")
    # A count of billions of items is a rounded float, too.
    elif isinstance(expected, float) or (isinstance(expected, int) and expected > 1e9):
        assert found == pytest.approx(expected, rel=rel, abs=1e-12), path
    else:
        assert found == expected, path
