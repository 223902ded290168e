"""An entry is a model with its weights and settings: one row of a board. This gives each a stable name."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count

from auditor_adapters.core.provenance import Entry, Notice
from auditor_adapters.support.errors import SourceError
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.names import listing

LOCAL_PATH = re.compile(r"[/~]|\.\.?/|[A-Za-z]:[\\/]")


def name_entries(entries: Sequence[Entry], remembered: Sequence[Entry], rename: Mapping[str, str]) -> list[Entry]:
    """Give each entry the shortest name that tells it from the others.

    One that was stored keeps its name, and lends it to later runs of the same model and settings. Stored
    runs count as present, so that their name never passes to other weights or settings.
    """
    given = {entry.identity: entry.name for entry in remembered}
    everything = {entry.identity: entry for entry in (*remembered, *entries)}
    natural = _natural_names(list(everything.values()))
    lent = {natural[identity][0]: name for identity, name in given.items()}
    stored_names, filled = set(given.values()), {(entry.name, entry.task) for entry in remembered}
    new = (entry for identity, entry in everything.items() if identity not in given)
    for (short, explicit, _), same in grouped(new, lambda e: (*natural[e.identity], e.task.partition("/")[0])).items():
        free = (name for name in chain([short], numbered(explicit)) if name not in stored_names)
        candidates = chain([lent[short]] if short in lent else [], free)
        name = next(name for name in candidates if not any((name, entry.task) in filled for entry in same))
        given |= dict.fromkeys((entry.identity for entry in same), name)
        filled |= {(name, entry.task) for entry in same}
    named = [replace(entry, name=rename.get(given[entry.identity], given[entry.identity])) for entry in entries]
    for (name, task), same in grouped(named, lambda entry: (entry.name, entry.task)).items():
        if len({entry.identity for entry in same}) > 1:
            raise SourceError(f"--rename would give two different runs on {task} the name {name!r}. Choose another.")
    return named


def unlike_shots(entries: Sequence[Entry]) -> Iterator[Notice]:
    """Entries of one benchmark that had different numbers of examples, where their names do not show it."""
    for benchmark, runs in grouped(entries, lambda entry: entry.task.partition("/")[0]).items():
        for same_task in grouped((e for e in runs if "shots" in e.settings), lambda entry: entry.task).values():
            shots = grouped((e for e in same_task if "-shot" not in e.name), lambda entry: entry.settings["shots"])
            if len(shots) > 1:
                ways = (f"{listing(sorted(e.name for e in group), 2)} {n}-shot" for n, group in sorted(shots.items()))
                yield Notice("unlike_settings", f"{benchmark} was run in different ways: {'; '.join(ways)}.")
                break


def _natural_names(entries: Sequence[Entry]) -> dict[str, tuple[str, str]]:
    """For each identity its shortest name, and one that spells its settings out."""
    short, names = _short_names({entry.model for entry in entries}), {}
    by_task = grouped(entries, lambda entry: entry.task)
    for model, own in grouped(entries, lambda entry: entry.model).items():
        weights = _differing(entry.weights for entry in own)
        for same_weights in grouped(own, lambda entry: tuple(sorted(entry.weights.items()))).values():
            tasks = grouped(same_weights, lambda entry: entry.task).values()
            settings = sorted({key for runs in tasks for key in _differing(entry.settings for entry in runs)})
            for entry in same_weights:
                # Where every other model ran the task in one way, that way needs no label.
                others = [e.settings for e in by_task[entry.task] if e.model != model] if settings else []
                usual = bool(others) and set(settings).isdisjoint(_differing([entry.settings, *others]))
                labels = [_label(key, entry.weights[key]) for key in weights if key in entry.weights]
                way = [_label(key, entry.settings[key]) for key in settings if key in entry.settings]
                if others and not way:
                    way = ["default"]
                explicit = _labelled(short[model], labels + way)
                shortest = _labelled(short[model], labels) if usual else explicit
                names[entry.identity] = shortest, explicit
    return names


def _differing(settings: Iterable[Mapping[str, str]]) -> list[str]:
    """The keys whose values are not all the same."""
    every = list(settings)
    keys = sorted({key for one in every for key in one})
    return [key for key in keys if len({one.get(key) for one in every}) > 1]


def _labelled(model: str, labels: Sequence[str]) -> str:
    return f"{model} ({', '.join(labels)})" if labels else model


def _label(key: str, value: str) -> str:
    return {"shots": f"{value}-shot", "precision": value, "dtype": value}.get(key, f"{key}={value}")


def _short_names(models: set[str]) -> dict[str, str]:
    """A checkpoint's path is cut to the last folders that tell it from the others."""
    tails = {model: _tails(model) for model in models}
    holders = Counter(tail for model, own in tails.items() for tail in {model, *own})
    return {model: next((tail for tail in own if tail and holders[tail] == 1), model) for model, own in tails.items()}


def _tails(model: str) -> list[str]:
    parts = re.split(r"[\\/]+", model.rstrip("\\/")) if LOCAL_PATH.match(model) else []
    return ["/".join(parts[start:]) for start in reversed(range(len(parts)))]


def numbered(name: str) -> Iterator[str]:
    yield name
    for number in count(2):
        yield f"{name} #{number}"
