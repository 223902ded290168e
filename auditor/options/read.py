"""The options that say what is read. None and empty leave a choice to the source."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Self

from auditor.errors import OptionError
from auditor.options import parsers
from auditor.options.declaration import (
    Options,
    choice,
    option,
    path,
    repeatable,
    score_range,
    switch,
    text,
    whole_number,
)
from auditor.options.values import (
    PathLike,
    assignments,
    flag,
    listed,
    names,
)
from auditor_adapters.core.exclusion import Exclusion
from auditor_adapters.core.metrics import CLASSES, CORPUS, NAMES
from auditor_adapters.core.provenance import Average, Provenance, Ties
from auditor_adapters.core.source import Match, Repeats, Request, TableSettings
from auditor_adapters.core.texts import Texts
from auditor_adapters.table.headers import ARENA_STYLE, FACT, POSITION, rater_roles
from auditor_stats.base.choices import Correction as Correction

Missing = Literal["pairwise", "common", "wrong"]
# The option that names each role's column.
ROLES = {role: f"{role}_column" for role in ("model", "item", "score", "cluster", "run", "benchmark", "count")}
ROLES |= {"level": "by", "second": "pareto"}


def _column(role: str, more: str = "") -> Any:
    return text("NAME", f"The column that holds the {role}, or 'none'{more}.")


def _names(help: str) -> Any:
    return repeatable("NAMES", help, lambda name, value: names(value))


def _assignments(form: str, help: str) -> Any:
    return repeatable(form, help, lambda name, value: assignments(name, value, form))


def _corpus_score(metric: str, counts: Sequence[Sequence[float]]) -> float:
    from auditor_stats.corpus.formulas import corpus_score

    return corpus_score(metric, counts, classes=CORPUS[metric].counts == CLASSES)


@dataclass(frozen=True)
class SourceOptions(Options):
    """How a target is read, and which part of it is taken."""

    models: tuple[str, ...] = _names("Only these models: names or patterns, with commas between.")
    benchmark: tuple[str, ...] = _names("Only these benchmarks.")
    exclude: Exclusion = repeatable(
        "NAMES",
        "Leave out the models, benchmarks or items of these names or patterns.",
        lambda name, value: Exclusion(names(value)),
    )
    value: parsers.Translations = repeatable(
        "TEXT=NUMBER",
        "Read a word or a code as a score; TEXT= is a blank, and * every other word.",
        parsers.translations,
    )
    repeats: Repeats | None = choice(Repeats, "Take repeated rows, reruns and seeds of one model as its runs.")
    metric: tuple[tuple[str, str], ...] = repeatable(
        "[BENCHMARK=]NAME", f"Which of a harness's metrics is the score, or one to compute: {NAMES}.", parsers.metrics
    )
    reference: tuple[PathLike, ...] = repeatable(
        "FILE",
        "The references for text files of outputs; in a table, the column of labels or references.",
        parsers.sheets,
        Path,
    )
    per: str | None = text("COLUMN", "Divide the sum of the scores by this column's, as for cost per solve.")
    filter: tuple[tuple[str, str], ...] = repeatable(
        "[BENCHMARK=]NAME", "Which of a harness's answer filters to take.", parsers.choices
    )
    match: Match | None = choice(Match, "Pair items by their ids, by their questions, or by their place in the file.")
    items: PathLike | None = path("FILE", "The ids of all instances, for SWE-bench's lists of solved ones.")
    encoding: Mapping[str, str] = repeatable(
        "[FILE=]NAME", "For text that is not UTF-8, such as cp1252 or utf-16.", parsers.encodings
    )
    worksheet: str | None = text("NAME", "Which worksheet of a workbook holds the table.")
    model_column: str | None = _column("model", "; a,b names the two sides of votes")
    item_column: str | None = _column("item", "; a,b joins two")
    score_column: str | None = _column("score", "; a.b is a nested field")
    cluster_column: str | None = _column("cluster")
    run_column: str | None = _column("run")
    benchmark_column: str | None = _column("benchmark")
    count_column: str | None = _column("number of votes in a row")
    range: tuple[float, float] | None = score_range("The limits of the score's scale.")
    lower_is_better: bool | None = switch("Which way the score points.", None, "--higher-is-better")
    rename: Mapping[str, str] = _assignments("OLD=NEW", "Rename a model.")
    group: Mapping[str, str] = _assignments("NAME=PATTERN", "Make the matching benchmarks the clusters of one.")
    db: PathLike | None = path("PATH", "The store. [default: $AUDITOR_DB, or in your data folder]")


@dataclass(frozen=True)
class AverageOptions(Options):
    average: Average | None = choice(
        Average, "Over items (micro), or over clusters (macro). [default: the board's own]"
    )
    chance: Mapping[str, float] = repeatable(
        "[BENCHMARK=]SHARE", "The score of guessing, which 'overall' rescales to 0.", parsers.chance
    )


@dataclass(frozen=True)
class VoteOptions(Options):
    control: tuple[str, ...] = repeatable(
        "NAMES",
        "Hold these equal in votes: X for the columns X_a and X_b, 'style' for Arena's counts, 'position', or 'none'.",
        lambda _, value: listed(value),
    )
    ties: Ties | None = choice(Ties, "Count a tied vote as half a win, or leave it out. [default: half]")
    anchor: tuple[str, float] | None = option(
        "Shift all ratings so that this model has this one.", parsers.anchor, metavar="MODEL=RATING"
    )

    @property
    def controls(self) -> tuple[str, ...]:
        named = (own for name in self.control for own in {"style": ARENA_STYLE, "none": ()}.get(name, (name,)))
        return tuple(dict.fromkeys(named))


@dataclass(frozen=True)
class LabelOptions(Options):
    human: tuple[str, ...] = repeatable(
        "COLUMN",
        "Human labels on a random few items, which correct the judge. Several people's are averaged.",
        lambda _, value: tuple(dict.fromkeys(names(value))),
    )
    labels: tuple[PathLike, ...] = repeatable(
        "SHEET", "Human labels, from a sheet that `label` drew.", parsers.sheets, Path
    )
    rejudged: bool = switch("Take a sheet although the judge's scores have changed since.")
    rounds: tuple[int, ...] = repeatable(
        "TOTALS",
        "The planned running totals of labelled items, such as 30,60,120. The error rate holds over all their looks.",
        parsers.rounds,
    )


@dataclass(frozen=True)
class SizeOptions(Options):
    n: Mapping[str, int] = repeatable(
        "[BENCHMARK=]N", "The table holds published scores, each a mean of this many items.", parsers.sizes
    )


@dataclass(frozen=True)
class ReadOptions(SourceOptions, AverageOptions, VoteOptions, LabelOptions, SizeOptions):
    """With those that only some commands take."""

    missing: Missing | None = choice(
        Missing,
        "Test each pair on the items it shares, keep only the items that all models have, or count a missing "
        "item as wrong. Without it, pairs are tested on shared items, but a gate counts missing items against a model.",
    )
    best: int | None = whole_number("Only the K models that score highest.", None, least=1, metavar="K")
    published: bool = switch("Take an Open LLM Leaderboard's own table of scores, and no items.")
    by: str | None = text("COLUMN", "A second factor that every model was run under, such as the prompt.")
    pareto: str | None = text("COLUMN", "A second metric, for the Pareto front.")
    check: tuple[str, ...] = repeatable(
        "COLUMNS",
        "Other columns in which labelled and unlabelled items should be alike.",
        lambda _, value: listed(value),
    )
    show: tuple[str, ...] = repeatable(
        "COLUMNS",
        "The columns that a person needs to judge a row. [default: the question and the answer]",
        lambda _, value: listed(value),
    )
    # No option: stopping early names the model that runs in batches, or none with ''.
    batches: str | None = None
    # No option: a sheet asks for the texts that `show` does not name.
    usual_texts: bool = False
    # No option: a diff asks for what could explain a change.
    explains: bool = False
    # No option: the work is on each item's own score, as that of `compare` and `label` is.
    item_by_item: bool = False
    # The options as they were given, from which a command can be written out again.
    typed: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        return replace(super().of(given), typed={name: given[name] for name in cls.declared() if name in given})

    def __post_init__(self) -> None:
        if self.rounds and not self.judged:
            raise OptionError("--rounds is a plan of human labels. Give those too, with --human or --labels.")
        if self.judged and self.missing == "wrong":
            raise OptionError("--missing wrong makes scores that no label can correct. Use --missing common.")

    @property
    def judged(self) -> bool:
        return bool(self.labels or self.human)

    @property
    def needs_means(self) -> bool:
        """Only an audit and a diff of whole runs can take a corpus metric."""
        return self.item_by_item or self.batches is not None or self.judged

    @property
    def for_sheet(self) -> bool:
        return bool(self.usual_texts or self.show)

    @property
    def labels_name(self) -> str:
        """What the labels are stored under."""
        return "+".join(sorted(self.human)) or "human"

    @property
    def columns(self) -> dict[str, str]:
        """The column that was named for each role."""
        named = {role: column for role, name in ROLES.items() if (column := getattr(self, name)) is not None}
        return named | rater_roles(self.human)

    @property
    def facts(self) -> tuple[str, ...]:
        """Other columns to carry along."""
        return Texts._fields if self.usual_texts else self.check + self.show

    def given(self, *options: str) -> list[str]:
        """The flags of those of these options that were given."""
        return [flag(name) for name in options if getattr(self, name)]

    def request(self, argument: str = "", last: Provenance | None = None) -> Request:
        """What a source needs of these options. It knows a --group only as the pattern of its members."""
        benchmarks = [self.group.get(name, name) for name in listed(self.benchmark)] if self.group else self.benchmark
        return Request(
            argument=argument,
            models=self.models,
            benchmarks=benchmarks,
            best=self.best,
            metrics=[(self.group.get(benchmark, benchmark), name) for benchmark, name in self.metric],
            filters=[(self.group.get(benchmark, benchmark), name) for benchmark, name in self.filter],
            columns={**self.columns, **{f"{FACT}{i}": name for i, name in enumerate(self.check + self.show)}},
            rename=self.rename,
            match=self.match,
            items=Path(self.items) if self.items else None,
            remembered=last.entries if last else (),
            earlier=last.origins if last else (),
            needs_means=self.needs_means,
            saved=TableSettings(self.encoding, self.worksheet),
            exclude=self.exclude,
            words=self.value.words,
            repeats=self.repeats,
            batches=self.batches,
            explains_numbers=bool(self.value.codes or self.range),
            explains=self.explains,
            references=list(map(str, self.reference)),
            per=self.per,
            codes=self.value.codes,
            corpus_score=_corpus_score,
            sizes=self.n,
            limits=self.range,
            published=self.published,
            traits=tuple(name for name in self.controls if name != POSITION),
            each_vote=self.for_sheet or bool(self.labels),
            shows_votes=self.for_sheet,
            texts=self.facts if not self.check and set(self.facts) <= set(Texts._fields) else (),
        )
