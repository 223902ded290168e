"""The Berkeley Function Calling Leaderboard. A model's folder of score files is a run, and a version a benchmark."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count, islice

from auditor_adapters.containers import jsonfiles
from auditor_adapters.core.provenance import Notice, Scoring
from auditor_adapters.core.scores import Item
from auditor_adapters.core.source import File, LocalFile, Request, base_name
from auditor_adapters.formats.bfcl import overall
from auditor_adapters.formats.bfcl.files import (
    FILE_NAME,
    FORMAT_SENSITIVITY,
    Category,
    model_folder,
    read_category,
    version_of,
)
from auditor_adapters.runs.paths import beside, folders_of
from auditor_adapters.runs.run import FILE_FAULTS, FoundRuns, Measure, Measured, Published, Run
from auditor_adapters.runs.trials import Models
from auditor_adapters.support.errors import ContentError, SourceError, UnavailableError
from auditor_adapters.support.groups import commonest, grouped
from auditor_adapters.support.names import listing

__all__ = ["DATE", "FILE_NAME", "NAME", "companions", "find_runs", "recognises"]

NAME = "bfcl"
PRECEDENCE = 93
OVERALL, POOLED = "overall", "pooled"
# The version whose overall score is known.
WEIGHTED = 4
BESIDE = re.compile(r"\w+_result\.json|data(_\w+)?\.csv")
DATE = re.compile(r"\d{4}-\d\d-\d\d")
# Each category's item numbers.
Items = Mapping[str, Sequence[int]]


@dataclass
class Folder:
    """One model's files of one version. A `fault` shows only if the model is chosen."""

    model: str
    version: int
    files: list[File]
    categories: dict[str, Category] = field(default_factory=dict)
    fault: SourceError | None = None


def recognises(file: File, keys: set[str]) -> bool:
    """Totals alone may be anybody's, so a file without failures needs BFCL's name."""
    known = "test_category" in keys or bool(FILE_NAME.fullmatch(base_name(file)))
    return known and {"accuracy", "correct_count", "total_count"} <= keys and jsonfiles.is_json(file)


def companions(own: Sequence[File], others: Sequence[File]) -> list[File]:
    return [file for file in others if BESIDE.fullmatch(base_name(file))]


def find_runs(
    files: Sequence[File], request: Request, others: Sequence[File] = (), *, whole: bool = False
) -> FoundRuns:
    """With `whole`, every category counts, whether or not these models have it."""
    found = FoundRuns()
    tables = {folders_of(file): file for file in others if base_name(file) == overall.TABLE}
    scored = [file for file in files if FORMAT_SENSITIVITY not in base_name(file)]
    if files and not scored:
        found.warn("no_scores", f"{FORMAT_SENSITIVITY} repeats other categories, and is in no score of BFCL.")
    folders = [folder for own in grouped(scored, model_folder).values() for folder in _folders(own)]
    for version, same in grouped(folders, lambda folder: folder.version).items():
        chosen = [folder for folder in same if not request.exclude.covers(folder.model)]
        items = _items(chosen)
        counted = (
            _counted([folder for folder in chosen if not folder.fault], whole=whole) if version == WEIGHTED else []
        )
        for folder in same:
            first, path = folder.files[0], model_folder(folder.files[0])
            table = tables.get(path[:-1]) or beside(first, overall.TABLE, len(folders_of(first)) - len(path) + 1)
            try:
                rows = overall.read_table(table) if table else None
            except UnavailableError:
                rows = []
            run = Run(
                model=folder.model,
                benchmark=f"{NAME}-v{version}",
                file=first,
                load=partial(_load, folder, items, counted, rows, every_metric=bool(request.metrics)),
                time="".join(filter(DATE.fullmatch, path)),
                scoring=Scoring(cluster_noun="categories"),
                metric=OVERALL if counted else POOLED,
                remarks=_remarks,
            )
            found.runs.append(run)
    return found


def _folders(files: Sequence[File]) -> Iterator[Folder]:
    """In BFCL's own tree the folder names the model, and elsewhere the failures do."""
    read: dict[File, Category] = {}
    faults: dict[File, SourceError] = {}
    for file in files:
        try:
            read[file] = read_category(file)
        except FILE_FAULTS as error:
            faults[file] = error
    path = model_folder(files[0])
    in_tree = not isinstance(files[0], LocalFile) or any(name.startswith("score") for name in path[-2:-1])
    models = {own.model for own in read.values() if own.model}
    usual_model = min(models) if len(models) == 1 and not in_tree else path[-1]
    usual_version = max(filter(None, map(version_of, files)), default=None)
    by_place = any(own.by_place or FILE_NAME.fullmatch(base_name(own.file)) for own in read.values())

    def whose(file: File) -> tuple[str, int]:
        own = read[file].model if file in read and len(models) > 1 else None
        return own or usual_model, version_of(file) or usual_version or (1 if by_place or not read else WEIGHTED)

    for (model, version), own in grouped(files, whose).items():
        folder = Folder(model, version, own, fault=next((faults[file] for file in own if file in faults), None))
        for category in (read[file] for file in own if file in read):
            if (other := folder.categories.setdefault(category.name, category)) is not category:
                cause = f"{other.file.name} and {category.file.name} are both {model}'s {category.name}."
                folder.fault = ContentError(cause, "Remove one of them.")
        yield folder


def _items(folders: Sequence[Folder]) -> Items:
    """Those that any model failed, and as many more as all passed. These are BFCL's own, unless those have gaps."""
    totals = commonest((name, own.total) for folder in folders for name, own in folder.categories.items())
    for folder in folders:
        for own in (own for name, own in folder.categories.items() if own.total != totals[name]):
            folder.fault = folder.fault or ContentError(
                f"{own.file.name} has {own.total:,} items, where other models have {totals[own.name]:,}. "
                "It lists only failures, so its items cannot be paired.",
                "Evaluate the whole category, with one release of BFCL.",
            )
    items = {}
    for name, total in totals.items():
        holders = [folder for folder in folders if name in folder.categories and not folder.fault]
        failed = {number for folder in holders for number in folder.categories[name].failed}
        ways = {folder.categories[name].by_place for folder in holders if folder.categories[name].failed}
        if len(failed) > total or (len(ways) > 1 and max(failed) >= total):
            for folder in (folder for folder in holders if max(folder.categories[name].failed, default=0) >= total):
                cause = f"{folder.categories[name].file.name} is of other items than the other models' files."
                folder.fault = ContentError(cause, "Evaluate all models with one release of BFCL.")
            failed = {number for number in failed if number < total}
        items[name] = sorted([*failed, *islice((n for n in count() if n not in failed), total - len(failed))])
    return items


def _counted(folders: Sequence[Folder], *, whole: bool) -> list[str]:
    """The whole tree if each of its categories was run. Of a part, the categories that every model has."""
    holders = Counter(name for folder in folders for name in folder.categories)
    if whole or holders.keys() >= set(overall.COUNTED):
        return list(overall.COUNTED)
    return [name for name in overall.COUNTED if holders[name] == len(folders) > 0]


def _load(
    folder: Folder, items: Items, counted: Sequence[str], table: Sequence[overall.Row] | None, *, every_metric: bool
) -> dict[Measure, Measured]:
    if folder.fault:
        raise folder.fault
    categories = folder.categories
    accuracies = {name: 1 - len(own.failed) / own.total for name, own in categories.items()}
    figures = {name: (name, accuracies[name], Published.of(own.accuracy)) for name, own in sorted(categories.items())}
    found = {}
    if counted:
        shares = overall.shares_of({name: len(own) for name, own in items.items()})
        one = found[Measure(OVERALL)] = _weighted(categories, items, {name: shares[name] for name in counted})
        one.figures += figures.values()
        one.notes |= {"counted": counted, "lacks": [name for name in counted if name not in categories]}
        if table is not None:
            score = sum(share * accuracies.get(name, 0) for name, share in shares.items())
            shown = overall.published_for(folder.model, accuracies, table)
            one.figures.append(("" if len(counted) == len(shares) else OVERALL, score, shown))
            one.notes["unchecked"] = shown is None
    if every_metric or not counted:
        rows = {name: _pooled([own], items) for name, own in categories.items()} if every_metric else {}
        found |= {Measure(name): Measured(own, figures=[figures[name]]) for name, own in rows.items()}
        pooled = _pooled([own for _, own in sorted(categories.items())], items)
        found[Measure(POOLED)] = Measured(pooled, figures=list(figures.values()), notes={"pooled": len(categories)})
    return found


def _pooled(categories: Sequence[Category], items: Items) -> list[Item]:
    """A question that is asked in several ways is one item, as in the overall score."""
    return [
        Item(f"{name}_{n}", sum(n not in way.failed for way in ways) / len(ways), cluster=name)
        for name, ways in grouped(categories, lambda own: overall.questions_of(own.name)).items()
        for n in items[ways[0].name]
    ]


def _weighted(categories: Mapping[str, Category], items: Items, shares: Mapping[str, float]) -> Measured:
    """Each question's score times its weight, so that their plain mean is the tree's. A missing category scores 0."""
    weights, scores = defaultdict[str, float](float), defaultdict[str, float](float)
    for name, share in shares.items():
        for number in items.get(name, ()):
            item, part = f"{overall.questions_of(name)}_{number}", share / len(items[name])
            weights[item] += part
            scores[item] += part * (name in categories and number not in categories[name].failed)
    scale = len(weights) / sum(shares.values())
    top = round(scale * max(weights.values(), default=0), 12)
    own = [Item(item, round(scale * scores[item], 12)) for item in weights]
    weighted = any(abs(scale * weight - 1) > 1e-9 for weight in weights.values())
    return Measured(own, range=(0.0, max(top, 1.0)), weighted=weighted)


def _remarks(models: Models) -> Iterator[Notice]:
    notes = models[0][1].notes
    if max(one.notes.get("pooled", 0) for _, one in models) > 1:
        said = "This is the plain mean of all items. BFCL's overall score may weight its categories in another way."
        yield Notice("not_the_site", said)
    if 0 < len(counted := notes.get("counted", ())) < len(overall.COUNTED):
        yield Notice(
            "not_the_site",
            f"This is not BFCL's overall score, which counts a category that was not run as 0. Of its "
            f"{len(overall.COUNTED)} categories, this has those that every model ran, weighted as there: "
            f"{listing(counted)}.",
        )
    elif counted:
        again = tuple(overall.ASKED_AGAIN)
        if heavy := sum(item.id.startswith(again) for item in models[0][1].items):
            yield Notice(
                "copied_questions",
                f"Each question is weighted as in BFCL's overall score. The {heavy:,} of web search and memory carry "
                "40% of it, and each is one item, although it is asked in two or three ways.",
            )
    if named := [f"{model} ({listing(one.notes['lacks'], 1)})" for model, one in models if one.notes.get("lacks")]:
        yield Notice("missing_wrong", f"A category that was not run counts as 0, as on BFCL's site: {listing(named)}.")
    if unchecked := [model for model, one in models if one.notes.get("unchecked")]:
        yield Notice("unchecked_score", f"No overall score in {overall.TABLE} was found for {listing(unchecked, 3)}.")
