"""Simulated judged tables, and the way to the golden values."""

import json
from dataclasses import fields, is_dataclass

import numpy as np

from tests.boards import shared

KINDS = {"binary": None, "likert": (1, 5), "continuous": None, "unbounded": None}


def golden(file, method):
    """Each case of a method, as its input and the outputs by source. A source is named by its first word."""
    content = json.loads(shared(f"reference/golden/{file}.json").read_text())
    cases = [case for case in content["cases"] if case["method"] == method]
    assert cases
    return [(case["input"], {out["source"].split()[0]: out["value"] for out in case["outputs"]}) for case in cases]


def golden_table(name):
    table = json.loads(shared("reference/golden/ppi.json").read_text())["datasets"][name.removeprefix("ppi.json:")]
    return np.array(table["judge"], dtype=float), np.array(table["human"], dtype=float), tuple(table["range"])


def scored(latent, kind):
    if kind == "binary":
        return (latent > 0) * 1.0
    if kind == "likert":
        return np.clip(np.round(3 + latent), 1, 5)
    return 1 / (1 + np.exp(-latent)) if kind == "continuous" else 50 + 10 * latent


def simulated(seed=0, kind="likert", models=3, items=120, labels=40, noise=0.4, bias=0.0, spacing=0.3):
    """The judge's scores, a random few labels, and all labels. The judge adds `bias` to the first model."""
    random = np.random.default_rng(seed)
    latent = 0.7 * (random.normal(size=items) + random.normal(size=(models, items)))
    latent -= spacing * np.arange(models)[:, None]
    seen = latent + random.normal(0, noise, latent.shape)
    seen[0] += bias
    truth = scored(latent, kind)
    return scored(seen, kind), np.where(random.permutation(items) < labels, truth, np.nan), truth


def plain(result):
    """A result as nested dicts and lists that compare with ==, NaN included."""
    if is_dataclass(result):
        return {f.name: plain(getattr(result, f.name)) for f in fields(result) if not f.name.startswith("_")}
    if isinstance(result, np.ndarray | tuple | list):
        return [plain(part) for part in result]
    return None if result != result else result
