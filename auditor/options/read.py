"""The options, checked once: what is read, and how its pairs are judged."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from pathlib import Path
from typing import Any, Literal, get_args

from auditor.errors import OptionError
from auditor.options.values import (
    Names,
    PathLike,
    assignments,
    checked_range,
    listed,
    names,
    one_of,
    whole_number,
    yes_or_no,
)
from auditor_adapters.core.exclusion import Exclusion
from auditor_adapters.core.provenance import Average, Entry
from auditor_adapters.core.source import Match, Repeats, Request, TableSettings
from auditor_adapters.table.headers import FACT
from auditor_stats.base.choices import Correction as Correction

Missing = Literal["pairwise", "common", "wrong"]
ROLES = ("model", "item", "score", "cluster", "run", "benchmark")


@dataclass(frozen=True)
class ReadOptions:
    """The checked options that say what is read. None and empty leave a choice to the source.

    `chance` is keyed by benchmark, with '' for all of them. `words` and `codes` are the two halves of --value.
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    range: tuple[float, float] | None = None
    lower_is_better: bool | None = None
    average: Average | None = None
    chance: Mapping[str, float] = field(default_factory=dict)
    rename: Mapping[str, str] = field(default_factory=dict)
    group: Mapping[str, str] = field(default_factory=dict)
    models: tuple[str, ...] = ()
    benchmark: tuple[str, ...] = ()
    exclude: Exclusion = field(default_factory=Exclusion)
    words: Mapping[str, float | None] = field(default_factory=dict)
    codes: Mapping[float, float | None] = field(default_factory=dict)
    repeats: Repeats | None = None
    metric: tuple[tuple[str, str], ...] = ()
    filter: tuple[tuple[str, str], ...] = ()
    match: Match | None = None
    items: PathLike | None = None
    saved: TableSettings = field(default_factory=TableSettings)
    best: int | None = None
    labels: tuple[PathLike, ...] = ()
    rejudged: bool = False
    # Other columns to carry along.
    facts: tuple[str, ...] = ()
    missing: Missing | None = None
    db: PathLike | None = None

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "ReadOptions":
        get = options.get
        named = {role: get(f"{role}_column") for role in ROLES}
        named |= {"human": get("human"), "level": get("by"), "second": get("pareto")}
        sheets = [options["labels"]] if isinstance(get("labels"), str | os.PathLike) else get("labels") or ()
        if named["human"] and sheets:
            raise OptionError("Give the labels either as a column, with --human, or as sheets, with --labels.")
        if (named["human"] or sheets) and get("missing") == "wrong":
            raise OptionError("--missing wrong makes scores that no label can correct. Use --missing common.")
        words, codes = _values(get("value"))
        return cls(
            columns={role: str(name) for role, name in named.items() if name is not None},
            labels=tuple(sheets),
            rejudged=bool(yes_or_no("rejudged", get("rejudged"))),
            facts=listed(get("check")),
            range=checked_range(get("range")),
            lower_is_better=yes_or_no("lower_is_better", get("lower_is_better")),
            average=None if get("average") is None else one_of("average", options["average"], get_args(Average)),
            chance=_chance(get("chance")),
            rename=assignments("rename", get("rename"), "OLD=NEW"),
            group=assignments("group", get("group"), "NAME=PATTERN"),
            models=names(get("models")),
            benchmark=names(get("benchmark")),
            exclude=Exclusion(names(get("exclude"))),
            words=words,
            codes=codes,
            repeats=None if get("repeats") is None else one_of("repeats", options["repeats"], get_args(Repeats)),
            missing=None if get("missing") is None else one_of("missing", options["missing"], get_args(Missing)),
            metric=_choices("metric", get("metric")),
            filter=_choices("filter", get("filter")),
            match=None if get("match") is None else one_of("match", options["match"], get_args(Match)),
            items=get("items"),
            saved=TableSettings(
                _encodings(get("encoding")), None if get("worksheet") is None else str(options["worksheet"])
            ),
            best=None if get("best") is None else whole_number("best", get("best"), least=1),
            db=get("db"),
        )

    @property
    def judged(self) -> bool:
        return bool(self.labels) or "human" in self.columns

    def request(self, argument: str = "", remembered: Sequence[Entry] = ()) -> Request:
        """What a source needs of these options. It knows a --group only as the pattern of its members."""
        benchmarks = [self.group.get(name, name) for name in listed(self.benchmark)] if self.group else self.benchmark
        return Request(
            argument=argument,
            models=self.models,
            benchmarks=benchmarks,
            best=self.best,
            metrics=[(self.group.get(benchmark, benchmark), name) for benchmark, name in self.metric],
            filters=[(self.group.get(benchmark, benchmark), name) for benchmark, name in self.filter],
            columns={**self.columns, **{f"{FACT}{i}": name for i, name in enumerate(self.facts)}},
            rename=self.rename,
            match=self.match,
            items=Path(self.items) if self.items else None,
            remembered=remembered,
            saved=self.saved,
            exclude=self.exclude,
            words=self.words,
            repeats=self.repeats,
            explains_numbers=bool(self.codes or self.range),
        )


def _choices(name: str, value: Names | Mapping[str, str] | None) -> tuple[tuple[str, str], ...]:
    """(benchmark, choice) pairs. Several choices may stand for any benchmark: each takes the first that it has."""
    entries = [value] if isinstance(value, Mapping) else names(value)
    return tuple(pair for entry in entries for pair in assignments(name, entry, "[BENCHMARK=]NAME").items())


def _values(value: Names | Mapping[Any, Any] | None) -> tuple[dict[str, float | None], dict[float, float | None]]:
    """The scores of words, and of codes that are numbers. None is a blank."""
    if isinstance(value, Mapping):
        value = [f"{text}={'' if score is None else score}" for text, score in value.items()]
    words: dict[str, float | None] = {}
    codes: dict[float, float | None] = {}
    for entry in names(value):
        text, _, given = (part.strip() for part in entry.rpartition("="))
        score, code = _finite(given), _finite(text)
        if not text or (given and score is None):
            raise OptionError(f"--value takes TEXT=NUMBER, or TEXT= for a blank, such as Correct=1, not {entry!r}.")
        if (words.setdefault(text.lower(), score) if code is None else codes.setdefault(code, score)) != score:
            raise OptionError(f"--value is given twice for {text!r}. Give it once.")
    for word, score in words.items():
        if score is not None and codes.get(score, score) != score:
            raise OptionError(f"--value reads {word!r} as {score:g}, and {score:g} as another. Give its final score.")
    return words, codes


def _finite(text: str) -> float | None:
    try:
        parsed = float(text.replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return None
    return parsed if math.isfinite(parsed) else None


def _encodings(value: Names | Mapping[str, str] | None) -> dict[str, str]:
    given = assignments("encoding", value, "[FILE=]NAME")
    for name in given.values():
        try:
            "a".encode(name)
        except (LookupError, ValueError) as error:
            raise OptionError(f"--encoding cannot be {name!r}. Name one such as cp1252, latin-1 or utf-16.") from error
    return {file and Path(file).as_posix(): name for file, name in given.items()}


def _chance(value: Any) -> dict[str, float]:
    given = assignments("chance", str(value) if isinstance(value, Real) else value, "[BENCHMARK=]SHARE")
    try:
        shares = {benchmark: float(share) for benchmark, share in given.items()}
        if all(0 <= share < 1 for share in shares.values()):
            return shares
    except ValueError:
        pass
    raise OptionError("--chance is the score of guessing, from 0 to below 1, such as 0.25.")
