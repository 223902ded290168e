"""MMLU-Pro's prediction files. A model has one file, or one for each subject."""

import ast
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from auditor_adapters.containers import archives, jsonfiles
from auditor_adapters.core.provenance import Notice, Scoring
from auditor_adapters.core.scores import Item
from auditor_adapters.core.source import File, LocalFile, Request, base_name, folder_name
from auditor_adapters.core.texts import Texts
from auditor_adapters.runs.paths import differing, folders_of, sortable_time
from auditor_adapters.runs.run import FoundRuns, Measure, Measured, Run, as_cluster
from auditor_adapters.support.digests import digest_of
from auditor_adapters.support.errors import ContentError, expecting
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.names import count, listing

NAME = "mmlu-pro"
PRECEDENCE = 20
PREFIX = "model_outputs_"
FILE_NAME = re.compile(rf"(?:{PREFIX})?(?P<model>.+?)(?:_(?P<shots>\d+)-?shots?(?P<time>.*?))?(?:\.json)?(?:\.zip)?")
SUBJECT_FILE = re.compile(
    r"(.*/)?(biology|business|chemistry|computer[ _]science|economics|engineering|health|history|law|math|other"
    r"|philosophy|physics|psychology)(_result)?\.json"
)
SUMMARY_FILE = re.compile(r".*summary\.json")


@dataclass
class _Predictions(Measured):
    """`guessed` is how many of the blank answers a random guess is expected to get right."""

    blanks: int = 0
    guessed: float = 0
    # Predictions that are neither a letter nor a blank.
    unreadable: int = 0


@dataclass(frozen=True)
class _Folder(LocalFile):
    """One model's files for the subjects."""

    files: tuple[File, ...] = ()

    @cached_property
    def revision(self) -> str:
        return digest_of("files", *(file.revision for file in self.files))


def recognises(file: File, keys: set[str]) -> bool:
    """A row's `pred` may stand after a very long answer, and an archive may begin with a summary."""
    rows = {"question_id", "answer", "options"} <= keys and bool(keys & {"pred", "model_outputs", "generated_text"})
    if file.name.endswith(".zip") and (base_name(file).startswith(PREFIX) or any(map(SUBJECT_FILE.fullmatch, keys))):
        return True
    return (rows and "model" not in keys) or ({"corr", "wrong"} <= keys and bool(SUMMARY_FILE.fullmatch(file.name)))


def find_runs(files: Sequence[File], request: Request) -> FoundRuns:
    """The model's name is only in that of its file or folder."""
    found, whole = FoundRuns(), []
    for folder, own in grouped(files, folder_name).items():
        predictions = [file for file in own if not SUMMARY_FILE.fullmatch(file.name)]
        subjects = [file for file in predictions if isinstance(file, LocalFile) and _is_one_subject(file)]
        whole += [file for file in predictions if file not in subjects]
        if subjects:
            whole.append(_Folder(subjects[0].path.parent, tuple(subjects)))
        elif not predictions:
            found.warn("no_samples", f"{folder or '.'} has only MMLU-Pro's summaries, and no predictions.")
    for file, name in _names(whole).items():
        if named := FILE_NAME.fullmatch(name):
            run = Run(
                model=named["model"],
                benchmark=NAME,
                file=file,
                load=partial(_load, file, texts=bool(request.texts)),
                settings={"shots": named["shots"]} if named["shots"] else {},
                time=sortable_time(named["time"] or ""),
                scoring=Scoring(cluster_noun="subjects"),
                remarks=_blank_answers,
                fixed_items=True,
            )
            found.runs.append(run)
    return found


def _is_one_subject(file: File) -> bool:
    subject = re.search(rb'"category"\s*:\s*"([^"]+)"', jsonfiles.head(file))
    return bool(
        SUBJECT_FILE.fullmatch(file.name) or (subject and base_name(file).encode() == subject[1] + b"_result.json")
    )


def _names(files: Sequence[File]) -> dict[File, str]:
    """Files or folders of one name, such as eval_results, are named by the folders above them."""
    names: dict[File, str] = {}
    for name, same in grouped(files, _own_name).items():
        above = differing([folders_of(file) for file in same])
        names |= {
            f: name if name.startswith(PREFIX) else "/".join(way) or name for f, way in zip(same, above, strict=True)
        }
    return names


def _own_name(file: File) -> str:
    return folders_of(file.files[0])[-1] if isinstance(file, _Folder) else base_name(file)


def _load(file: File, *, texts: bool) -> dict[Measure, Measured]:
    measured, strays = _Predictions(), 0
    for part in file.files if isinstance(file, _Folder) else [file]:
        with expecting(part.name, "MMLU-Pro's predictions"):
            for row in _archived(part, measured.notices) if part.name.endswith(".zip") else jsonfiles.records(part):
                if isinstance(row, dict):
                    _add(row, measured, texts)
                else:
                    strays += 1
    if 2 * measured.unreadable > len(measured.items):
        raise ContentError(f"{file.name} does not give its predictions as letters.")
    if strays:
        measured.notices.append(Notice("stray_entries", f"{file.name} has {strays:,} entries that are no prediction."))
    return {Measure("correct"): measured} if measured.items else {}


def _add(row: dict[str, Any], measured: _Predictions, texts: bool) -> None:
    # Early revisions pad the options to ten, and the official scripts drop the padding.
    options = [option for option in _as_list(row["options"]) if option != "N/A"]
    digest = digest_of("question", row["question"], options, row["answer"])
    item = Item(str(row["question_id"]), None, digest, as_cluster(row.get("category")))
    if texts:
        reply = row.get("model_outputs") or row.get("generated_text") or row["pred"]
        item = item._replace(texts=Texts.of(row["question"], reply, row["answer"], options))
    measured.add(item, row["pred"] == row["answer"])
    measured.unreadable += isinstance(row["pred"], list | dict | int)
    if row["pred"] in (None, ""):
        measured.blanks += 1
        measured.guessed += 1 / len(options) if options else 0


def _as_list(options: Any) -> Any:
    """A file that went through a data frame has each list as text."""
    try:
        return ast.literal_eval(options) if isinstance(options, str) else options
    except (SyntaxError, MemoryError, RecursionError) as error:
        raise ValueError(options) from error


def _archived(file: File, notices: list[Notice]) -> Iterator[Any]:
    with archives.opened(file) as archive:
        members = [member for member in archives.json_members(archive) if not SUMMARY_FILE.fullmatch(member)]
        if not members:
            raise ContentError(f"{file.name} holds no JSON file of predictions.")
        for member in members:
            with archive.open(member) as content:
                predicts = b'"question_id"' in content.read(jsonfiles.CHUNK) or member.endswith("_result.json")
            if predicts or len(members) == 1:
                with io.TextIOWrapper(archive.open(member), encoding="utf-8-sig") as stream:
                    yield from jsonfiles.stream_records(stream, f"{file.name} ({member})")
            else:
                notices.append(Notice("stray_entries", f"{file.name} has {member}, which holds no predictions."))


def _blank_answers(models: Sequence[tuple[str, Measured]]) -> Iterator[Notice]:
    blank = [(model, one) for model, one in models if isinstance(one, _Predictions) and one.blanks]
    gains = sorted(((100 * one.guessed / len(one.items), model, one.blanks) for model, one in blank), reverse=True)
    counts = [f"{model} {blanks:,} (+{points:.1f})" for points, model, blanks in gains]
    if counts:
        yield Notice(
            "not_the_site",
            "A blank answer counts as wrong here, where MMLU-Pro's site guesses. Blanks, and the points that guessing "
            f"would give: {listing(counts, 2)}.",
        )
    else:
        yield Notice("blank_answers_wrong", "A blank answer would count as wrong, and these files have none.")
    for points, model, blanks in gains:
        lost = f"{model}: {count(blanks, 'blank answer is', 'blank answers are')} wrong"
        yield Notice("blank_answers_wrong", f"{lost}; guesses would add {points:.1f} points.")
