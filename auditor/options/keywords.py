"""The keywords that each public function takes. A keyword is the option's name on the command line."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypedDict

from auditor.errors import OptionError
from auditor.options.criteria import FamilyChoice, PairsChoice, Requirement
from auditor.options.read import Missing
from auditor.options.values import Names, PathLike
from auditor_adapters.core.provenance import Average
from auditor_adapters.core.source import Match, Repeats
from auditor_adapters.support.names import suggest
from auditor_stats.base.choices import Correction


class SourceKeywords(TypedDict, total=False):
    """How a target is read, and which part of it is taken."""

    model_column: str | None
    item_column: str | None
    score_column: str | None
    cluster_column: str | None
    run_column: str | None
    benchmark_column: str | None
    range: tuple[float, float] | None
    lower_is_better: bool | None
    rename: Names | Mapping[str, str]
    group: Names | Mapping[str, str]
    models: Names
    benchmark: Names
    exclude: Names
    value: Names | Mapping[str, float | None] | Mapping[float, float | None]
    repeats: Repeats | None
    metric: Names | Mapping[str, str]
    filter: Names | Mapping[str, str]
    match: Match | None
    items: PathLike | None
    encoding: Names | Mapping[str, str]
    worksheet: str | None
    db: PathLike | None


class ReadKeywords(SourceKeywords, total=False):
    average: Average | None
    chance: float | Names | Mapping[str, float]


class LabelKeywords(TypedDict, total=False):
    human: str | None
    labels: PathLike | Sequence[PathLike] | None
    rejudged: bool


class PullKeywords(ReadKeywords, LabelKeywords, total=False):
    best: int | None


class ExportKeywords(ReadKeywords, total=False):
    missing: Missing | None


class PairKeywords(ExportKeywords, LabelKeywords, total=False):
    alpha: float
    power: float
    correction: Correction
    family: FamilyChoice
    lenses: Names | None
    min_gap: float | None
    seed: int
    guard: bool


class GateKeywords(PairKeywords, total=False):
    require: Requirement | None
    margin: float | None


class HistoryKeywords(TypedDict, total=False):
    benchmark: Names
    alpha: float
    power: float
    missing: Missing | None
    db: PathLike | None


class AuditKeywords(PairKeywords, total=False):
    top: int
    pairs: PairsChoice


def refuse_unknown(options: Iterable[str], allowed: type) -> None:
    for name in options:
        if name not in allowed.__annotations__:
            raise OptionError(f"There is no option {name!r} here. {suggest(name, allowed.__annotations__)}")
