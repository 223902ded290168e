"""Reading the items of the runs that were selected."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache

from auditor_adapters.core.metrics import asked_for
from auditor_adapters.core.source import OTHER_WORDS, Request
from auditor_adapters.core.verdicts import are_verdicts, value_options
from auditor_adapters.runs.entrants import Entrant, FaultPolicy
from auditor_adapters.runs.run import FILE_FAULTS, Measure, Measured, Run
from auditor_adapters.runs.selection import counted, newest_unused, passed_over
from auditor_adapters.support.errors import ContentError
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.names import quoted

# More or longer texts than this are answers and no grades, and a stored warning must not quote them.
MOST_WORDS, LONGEST_WORD = 20, 30


def load_entrants(tasks: Sequence[Sequence[Run]], request: Request, faults: FaultPolicy) -> list[Entrant]:
    """A model whose benchmark cannot be had whole is left out of it, since a part would rank wrongly."""
    choices = []
    for runs in tasks:
        fitting = _with_the_metric([replace(run, load=cache(run.load)) for run in runs], request)
        used = counted(fitting, request)
        choices.append((used, [run for run in fitting if run not in used]))
        lacking = [run.file.name for run in runs if run.file not in {other.file for other in fitting}]
        for file in lacking:
            faults.found.warn("other_metric", f"{file} is left out, since it lacks the metric that --metric names.")
    faults.found.notices += passed_over(choices)
    if request.explains:
        faults.found.notices += newest_unused([(used, runs) for (used, _), runs in zip(choices, tasks, strict=True)])
    entrants = []
    by_entry = grouped((used for used, _ in choices), lambda runs: (runs[0].model, runs[0].benchmark))
    for (model, benchmark), subtasks in by_entry.items():
        joined = subtasks[0][0].is_batch
        tries = 1 if joined else max(map(len, subtasks))
        for at in range(tries):
            own = [run for runs in subtasks for run in (runs if joined else runs[at : at + 1])]
            entrant = Entrant(model, benchmark, own, at + 1 if tries > 1 else None)
            try:
                entrant.loaded = [_load(run, request) for run in entrant.runs]
            except FILE_FAULTS as error:
                faults.unreadable(entrant, error)
            else:
                entrants.append(entrant)
    return entrants


def _with_the_metric(runs: list[Run], request: Request) -> list[Run]:
    """A rerun under another metric does not displace the run that --metric asks for."""
    asked = asked_for(runs[0].benchmark, request.metrics)

    def has_it(run: Run) -> bool | None:
        """None for a faulty file, whose fault shows if it is used."""
        with suppress(*FILE_FAULTS):
            return any(measure.metric in asked for measure in run.load())
        return None

    if asked and len(runs) > 1 and False in map(has_it, counted(runs, request)) and any(map(has_it, runs)):
        return [run for run in runs if has_it(run) is not False]
    return runs


def _load(run: Run, request: Request) -> Mapping[Measure, Measured]:
    measured = run.load()
    if not measured:
        raise ContentError(f"{run.file.name} holds no scores.")
    try:
        "".join(
            f"{item.id}{item.cluster}{item.digest}{item.run}" for one in measured.values() for item in one.items
        ).encode()
    except UnicodeError as error:
        raise ContentError(f"{run.file.name} has an id that is not valid text.") from error
    return {measure: _with_words(one, request.words) for measure, one in measured.items()}


def _with_words(measured: Measured, words: Mapping[str, float | None]) -> Measured:
    """The items with the scores that --value gives. A word that has none makes the measure unusable."""
    if not measured.texts:
        return measured
    items, unknown, first = list(measured.items), Counter[str](), None
    for place, text in measured.texts.items():
        if text.lower() in words or (items[place].score is None and OTHER_WORDS in words):
            items[place] = items[place]._replace(score=words.get(text.lower(), words.get(OTHER_WORDS)))
        elif items[place].score is None:
            unknown[text] += 1
            first = first or items[place]
    if first is None or measured.unusable:
        return replace(measured, items=items)
    cause = f"item {first.id} has text as its value"
    if len(unknown) > MOST_WORDS or max(map(len, unknown)) > LONGEST_WORD:
        return replace(measured, unusable=cause)
    words_found = [word for word, _ in unknown.most_common()]
    beside_numbers = len(measured.texts) < len(items)
    flags = value_options(words_found, beside_numbers=beside_numbers) if are_verdicts(words_found) else []
    listed = quoted(words_found, MOST_WORDS)
    return replace(measured, unusable=cause, fix=f"Score {listed} with {' '.join(flags) or '--value WORD=NUMBER'}.")
