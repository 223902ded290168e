"""The sentences that only a report has: its methods paragraph, and the command that makes it again."""

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import PurePath
from typing import Any, TypeVar

from auditor.analyses.audit.page import CORRECTIONS
from auditor.analyses.audit.result import Audit
from auditor.analyses.compare.result import Comparison
from auditor.analyses.context import own_benchmarks
from auditor.analyses.judge.results import Alignment
from auditor.options.criteria import LENS_NAMES
from auditor.options.values import flag
from auditor.output.numbers import percent
from auditor.rankings.lenses import MIN_CLUSTERS
from auditor_adapters.support.names import count, listing

TESTS = {
    "mcnemar-mid-p": "McNemar's mid-p test, with Bonett-Price intervals",
    "t": "a paired t-test",
    "ppi-t": "a t-test on the judge's scores after a PPI++ correction by human labels",
}
NEGATIONS = {"guard": "--no-guard", "p_values": "--no-p-values", "lower_is_better": "--higher-is-better"}
PAIRED_VALUES = ("range", "pareto_range", "pair")
Sourced = TypeVar("Sourced", Audit, Comparison, Alignment)


def tool() -> str:
    return f"leaderboard-auditor {version('leaderboard-auditor')}"


def shareable(name: str) -> str:
    """A page is for sharing, so it does not say where on the disk a file lay."""
    return " ".join(map(_short, name.split(" ")))


def without_folders(result: Sourced) -> Sourced:
    """Take out the folders that the result's files lay in. Unlike `shareable`, this finds those with spaces."""
    source = result.source
    files = [path for origin in source.origins if (path := PurePath(origin.file)).is_absolute()]
    folders = {f"{folder.as_posix()}/" for file in files for folder in file.parents[:-1]}
    if not folders:
        return result
    longest_first = "|".join(map(re.escape, sorted(folders, key=len, reverse=True)))
    folder = re.compile(rf"(?<![\w/])(?:{longest_first})(?=[^\s,])")
    origins = tuple(replace(origin, file=folder.sub("", origin.file)) for origin in source.origins)
    return replace(
        result,
        source=replace(source, name=folder.sub("", source.name), origins=origins),
        warnings=tuple(replace(notice, message=folder.sub("", notice.message)) for notice in result.warnings),
    )


def _short(path: str | os.PathLike[str]) -> str:
    return PurePath(path).name if PurePath(path).is_absolute() else str(path)


def methods_paragraph(audit: Audit) -> str:
    settings, parts = audit.settings, own_benchmarks(audit)
    used = [lens for lens in settings.lenses or LENS_NAMES if getattr(audit.summary.unresolved, lens) is not None]
    if settings.lenses is None and not any((pair.clusters or 0) >= MIN_CLUSTERS for pair in audit.pairs):
        used = [lens for lens in used if lens != "cluster"]
    family = "shown" if settings.family == "shown" else "on the board"
    conditions = {
        "multiplicity": f"after a {CORRECTIONS[settings.correction]} correction for the "
        f"{count(parts[0].family_size, 'pair')} {family}",
        "cluster": "after allowing for clusters of related items, by a design effect and a clustered test",
        "anytime": "under an anytime-valid e-process",
    }
    further = listing(conditions[lens] for lens in used if lens in conditions)
    items = {
        "pairwise": "the items that both had",
        "common": "the items that all models had",
        "wrong": "all items, a missing one counting as wrong",
    }
    sentences = [
        f"We audited the ranking with {tool()}, following the resolution diagnostics of Kotawala (arXiv 2605.30315).",
        f"Each pair of models was compared on {items[settings.missing]}, "
        f"by {listing(sorted({TESTS[p.test] for p in parts}), last='or')}.",
        "A score is the unweighted mean of its clusters' means." if settings.average == "macro" else "",
        f"We computed the number of items N* at which the observed gap would be detected with "
        f"{percent(settings.power)} power at a two-sided level of {settings.alpha:g}.",
        "A gap is called resolved if the benchmark has at least N* items"
        + (f", also {further}; it is fragile if that holds only for the single test." if further else "."),
        "The overall ranking allows for many pairs only." if len(parts) < len(audit.benchmarks) else "",
        "Rank intervals come from Holm's procedure over all pairs. An unresolved gap is no evidence of equality.",
    ]
    return " ".join(filter(None, sentences))


def command_line(command: str, target: Any, output: str | None, options: Mapping[str, Any]) -> str:
    """Options that are None, empty or the store's place are left out."""
    if hasattr(target, "columns"):
        given = "".join(f", {name}={value!r}" for name, value in options.items() if name != "db")
        return f"auditor.{command}(table, output={output!r}{given})"
    targets = [target] if isinstance(target, str | os.PathLike) else target
    words = ["auditor", command, *map(_short, targets)]
    for name, value in options.items():
        if name != "db":
            words += _words(name, value)
    return shlex.join([*words, *(["-o", output] if output else [])])


def _words(name: str, value: Any) -> list[str]:
    if value is None:
        return []
    if value is True:
        return [flag(name)]
    if value is False:
        return [NEGATIONS[name]] if name in NEGATIONS else []
    if name in PAIRED_VALUES:
        return [flag(name), *(str(part).removesuffix(".0") if isinstance(part, float) else str(part) for part in value)]
    if isinstance(value, Mapping):
        value = [f"{key}={'' if entry is None else entry}" for key, entry in value.items()]
    values = value if isinstance(value, Sequence) and not isinstance(value, str) else [value]
    paths = name in ("labels", "items")
    return [word for entry in values for word in (flag(name), _short(str(entry)) if paths else str(entry))]
