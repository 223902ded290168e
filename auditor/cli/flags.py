"""The options that commands share. Each has one name and one meaning everywhere."""

from collections.abc import Callable
from typing import Any, TypeVar, get_args

import click

from auditor.options.criteria import Criteria, FamilyChoice, PairsChoice
from auditor.options.read import ROLES, Missing
from auditor_adapters.core.provenance import Average
from auditor_adapters.core.source import Match, Repeats
from auditor_stats.base.choices import Correction

Command = TypeVar("Command", bound=Callable[..., Any])

# Shells complete these with file names. Nothing is checked here, since the API says what is wrong with a path.
PATH = click.Path(readable=False)


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def add(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


def choice(name: str, choices: Any, help: str, default: str | None = None) -> Callable[[Any], Any]:
    kind = click.Choice(get_args(choices), case_sensitive=False)
    return click.option(name, type=kind, default=default, show_default=default is not None, help=help)


def _number(name: str, default: float, help: str) -> Callable[[Any], Any]:
    return click.option(name, default=default, show_default=True, help=help)


def repeated(name: str, metavar: str, help: str, kind: Any = str) -> Callable[[Any], Any]:
    return click.option(name, type=kind, multiple=True, metavar=metavar, help=f"{help} Repeatable.")


def output(help: str, metavar: str = "FILE", **more: Any) -> Callable[[Any], Any]:
    return click.option("-o", "--output", type=PATH, metavar=metavar, show_default=True, help=help, **more)


def _column(role: str) -> Callable[[Any], Any]:
    optional = {"item": "; a,b joins two", "score": "; a.b is a nested field"}.get(role, "")
    return click.option(
        f"--{role}-column", metavar="NAME", help=f"The column that holds the {role}, or 'none'{optional}."
    )


db = click.option("--db", type=PATH, metavar="PATH", help="The store. [default: $AUDITOR_DB, or in your data folder]")

output_format = click.option(
    "--format",
    "output_format",
    type=click.Choice(["table", "json", "csv", "markdown"], case_sensitive=False),
    default="table",
    show_default=True,
    help="How to print the result.",
)

target = click.argument("target", type=PATH, nargs=-1, required=True)

source = together(
    repeated("--models", "NAMES", "Only these models: names or patterns, with commas between."),
    repeated("--benchmark", "NAMES", "Only these benchmarks."),
    repeated("--exclude", "NAMES", "Leave out the models, benchmarks or items of these names or patterns."),
    repeated("--value", "TEXT=NUMBER", "Read a word or a code as a score; TEXT= is a blank, and * every other word."),
    choice("--repeats", Repeats, "Take repeated rows, reruns and seeds of one model as its runs."),
    repeated("--metric", "[BENCHMARK=]NAME", "Which of a harness's metrics is the score."),
    repeated("--filter", "[BENCHMARK=]NAME", "Which of a harness's answer filters to take."),
    choice("--match", Match, "Pair items by their ids, by their questions, or by their place in the file."),
    click.option(
        "--items", type=PATH, metavar="FILE", help="The ids of all instances, for SWE-bench's lists of solved ones."
    ),
    repeated("--encoding", "[FILE=]NAME", "For text that is not UTF-8, such as cp1252 or utf-16."),
    click.option("--worksheet", metavar="NAME", help="Which worksheet of a workbook holds the table."),
    *map(_column, ROLES),
    click.option("--range", type=(float, float), metavar="LOW HIGH", help="The limits of the score's scale."),
    click.option("--lower-is-better/--higher-is-better", default=None, help="Which way the score points."),
    repeated("--rename", "OLD=NEW", "Rename a model."),
    repeated("--group", "NAME=PATTERN", "Make the matching benchmarks the clusters of one."),
    db,
)

reading = together(
    choice("--average", Average, "Over items (micro), or over clusters (macro). [default: the board's own]"),
    repeated("--chance", "[BENCHMARK=]SHARE", "The score of guessing, which 'overall' rescales to 0."),
    source,
)

labelled = together(
    click.option("--human", metavar="COLUMN", help="Human labels on a random few items, which correct the judge."),
    repeated("--labels", "SHEET", "The same, from a sheet that `label` drew.", PATH),
    click.option("--rejudged", is_flag=True, help="Take a sheet although the judge's scores have changed since."),
)

plots = click.option("--plots", type=PATH, metavar="FOLDER", help="Also write the figures there, as SVG and PNG.")

guard = click.option(
    "--guard/--no-guard", default=True, help="Allow for rare scores and judge errors that were not seen."
)
alpha = _number("--alpha", Criteria.alpha, "The two-sided false-positive rate.")
seed = _number("--seed", Criteria.seed, "For resampling and random draws.")

missing = choice(
    "--missing",
    Missing,
    "Test each pair on the items it shares, keep only the items that all models have, or count a missing "
    "item as wrong. [default: pairwise]",
)

levels = together(
    alpha,
    _number("--power", Criteria.power, "The chance of finding a real gap."),
)

criteria = together(
    levels,
    choice("--correction", Correction, "The correction for many pairs.", Criteria.correction),
    choice("--family", FamilyChoice, "Correct for all pairs of the board, or those shown.", Criteria.family),
    repeated("--lenses", "NAMES", "The lenses of the verdict: fixed, multiplicity, cluster, anytime."),
    click.option("--min-gap", type=float, help="The smallest gap that matters, in score units (0.01)."),
    missing,
    seed,
    labelled,
    guard,
)

showing = together(
    _number("--top", Criteria.top, "How many models to show; 0 for all."),
    choice("--pairs", PairsChoice, "Which pairs of them to show.", Criteria.pairs),
)
