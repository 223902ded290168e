"""Text files with a line for each item, scored against those of --reference: a file for each model."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from auditor_adapters.core.metrics import CORPUS, NGRAMS, corpus_name
from auditor_adapters.core.ngrams import References
from auditor_adapters.core.provenance import UNNAMED, Notice, Origin, Provenance, Scoring
from auditor_adapters.core.scores import Item, Scores
from auditor_adapters.core.source import FOR_ALL, LocalFile, Plan, Request
from auditor_adapters.core.texts import Texts
from auditor_adapters.support.errors import SourceError
from auditor_adapters.support.names import count, listing, option
from auditor_adapters.table import filetypes, folders


def are_text_files(paths: Sequence[Path], request: Request) -> bool:
    """Beside tables, --reference names a column."""
    if not request.references:
        return False
    plain_text = any(path.is_file() and filetypes.suffix(path) == ".txt" for path in paths)
    return any(Path(name).expanduser().is_file() for name in request.references) or (plain_text and not request.metrics)


def plan_text_files(paths: Sequence[Path], request: Request) -> Plan:
    metric, references = _metric(request), [LocalFile(Path(name).expanduser()) for name in request.references]
    for reference in (reference for reference in references if not reference.path.is_file()):
        raise SourceError(f"--reference: there is no file {reference.name!r}. Check the path.")
    taken = {reference.path.resolve() for reference in references}
    files = [LocalFile(path) for place, path in {p.resolve(): p for p in paths}.items() if place not in taken]
    excluded = request.exclude.files_among([file.name for file in files])
    if not (files := [file for file in files if file.name not in excluded]):
        raise SourceError("There is no file beside the reference. Give each model's output as a text file.")

    def read(scores: Scores) -> Provenance:
        first = _lines(references[0], request)

        def aligned(file: LocalFile) -> list[str]:
            if len(lines := _lines(file, request)) != len(first):
                raise SourceError(
                    f"{file.name} has {count(len(lines), 'line')}, and {references[0].name} has {len(first):,}. "
                    f"Each file needs a line for every item. To go on without it, add {option('--exclude', file.name)}"
                )
            return lines

        against, origins = References(metric, list(zip(*map(aligned, references), strict=True))), []
        notices, signature = list(against.cautions()), ""
        for file, model in zip(files, _model_names(files), strict=True):
            counts, own_scores, signature = against.ngrams(lines := aligned(file))
            items = (
                Item(str(i + 1), own_scores[i], counts=counts[i], texts=Texts("", line, first[i]))
                for i, line in enumerate(lines)
            )
            scores.add_items(file.name, UNNAMED, model, items, request.texts)
            origins.append(Origin(file.name, file.revision, model=model, metric=metric))
            if empty := lines.count(""):
                notices.append(Notice("empty_outputs", f"{model} has {count(empty, 'empty line')}, scored as such."))
        origins += (Origin(reference.name, reference.revision) for reference in references)
        scoring = {UNNAMED: Scoring(metric=metric, detail=signature)}
        return Provenance("text", origins=tuple(origins), scoring=scoring, notices=tuple(notices))

    return Plan([*files, *references], read)


def _metric(request: Request) -> str:
    given = {"--per": request.per, "--filter": request.filters, "--repeats": request.repeats, "column": request.columns}
    if unused := [name for name, value in given.items() if value]:
        raise SourceError(f"Text files take no {listing(unused, last='or')}. Leave it out, or give a table.")
    (benchmark, name), *others = request.metrics or [(FOR_ALL, "bleu")]
    if others or benchmark != FOR_ALL or not (metric := corpus_name(name)) or CORPUS[metric].counts != NGRAMS:
        raise SourceError("Text files take --metric bleu or --metric chrf. For other metrics, give a table.")
    return metric


def _lines(file: LocalFile, request: Request) -> list[str]:
    """As in sacrebleu, only a line feed ends a line."""
    try:
        text = file.path.read_bytes().decode(request.saved.encoding_of(file) or "utf-8-sig")
    except UnicodeError as error:
        raise SourceError(f"{file.name} is not text in that encoding. Name the right one with --encoding.") from error
    if not text:
        raise SourceError(f"{file.name} is empty. It needs a line for every item.")
    return [line.rstrip() for line in text.removesuffix("\n").split("\n")]


def _model_names(files: Sequence[LocalFile]) -> list[str]:
    """In test.en-de.alpha and test.en-de.beta, what looks like an ending is the model."""
    places = [folders.Place.of(file.name, None) for file in files]
    if max(Counter(places).values()) > 1:
        places = [place._replace(stem=file.path.name) for place, file in zip(places, files, strict=True)]
    if len({place.stem for place in places}) == len(places):
        return [place.stem for place in places]
    shared = set.intersection(*(set(place.folders) for place in places))
    named = len({place.stem for place in places}) > 1
    return ["/".join([*(f for f in place.folders if f not in shared), *[place.stem] * named]) for place in places]
