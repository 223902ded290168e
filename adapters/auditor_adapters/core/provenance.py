"""What a source says beside its scores: where they came from, how its board scores them, what to beware of."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

Average = Literal["micro", "macro"]
Ties = Literal["half", "drop"]

# The name of a board's only benchmark, where the source gives it none.
UNNAMED = ""
# The model of a file that does not say whose it is.
UNKNOWN_MODEL = ""


# Warnings that a model's scores may not be those of its latest, sound run. Each message starts "MODEL has".
DOUBTS = FAILED_RUN, NEWEST_UNUSED, RESCORED = "failed_run", "newest_unused", "rescored"
# Its message starts in the same way.
BROKEN_OFF = "broken_off"
MANY_ERRORS, UNLIKE_PASSING = "many_errors", "unlike_passing"


@dataclass(frozen=True)
class Notice:
    """A warning. Programs can rely on `code`; `message` is for people."""

    code: str
    message: str

    def to_dict(self) -> dict[str, str]:
        """As JSON and the store have it, without what a subclass adds."""
        return {"code": self.code, "message": self.message}


@dataclass(frozen=True)
class ErrorsNotice(Notice):
    """A warning of scores that stand for errors. Each model's number of them is for gates, and is not stored."""

    errors: tuple[tuple[str, int], ...] = field(repr=False)


@dataclass(frozen=True)
class Origin:
    """One file that scores were read from: a table with its columns, or a harness's run with its metric."""

    file: str
    revision: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    model: str | None = None
    task: str | None = None
    metric: str | None = None
    filter: str | None = None


@dataclass(frozen=True)
class Check:
    """A score recomputed from the items, beside the one that the source published."""

    model: str
    task: str
    score: float
    published: float
    agrees: bool


@dataclass(frozen=True)
class Entry:
    """The name under which a model's run on a task is stored."""

    name: str
    model: str
    task: str
    weights: Mapping[str, str]
    settings: Mapping[str, str]

    @property
    def identity(self) -> str:
        return json.dumps([self.model, self.task, self.weights, self.settings], sort_keys=True)


@dataclass(frozen=True)
class Scoring:
    """How a board turns one benchmark's item scores into the score that it shows.

    `chance` is the score of guessing, for the whole benchmark or for each cluster, where the board rescales
    so that guessing gives 0. `weighted` says that item scores carry weights, so that their mean is a share
    of 1 although their range is not [0, 1]. `metric` is set where the score is no plain mean: pass@k, or a corpus
    metric, whose `detail` is sacrebleu's signature or says what is divided by what.
    """

    average: Average = "micro"
    range: tuple[float, float] | None = None
    lower_is_better: bool = False
    chance: float | Mapping[str, float] | None = None
    weighted: bool = False
    cluster_noun: str = "clusters"
    metric: str | None = None
    detail: str | None = None


@dataclass(frozen=True)
class Voting:
    """How a board turns votes into ratings. Its votes carry the `traits`, and the ratings hold the `control` equal.

    The `anchor` is a model and its rating.
    """

    traits: tuple[str, ...] = ()
    control: tuple[str, ...] = ()
    ties: Ties = "half"
    anchor: tuple[str, float] | None = None

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Voting":
        return cls(**{name: tuple(own) if isinstance(own, list) else own for name, own in stored.items()})  # type: ignore[arg-type]


@dataclass(frozen=True)
class Provenance:
    """Everything about a board but its scores. It is stored with each snapshot and each export."""

    source: str
    title: str | None = None
    credit: str | None = None
    origins: tuple[Origin, ...] = ()
    scoring: Mapping[str, Scoring] = field(default_factory=dict)
    notices: tuple[Notice, ...] = ()
    partial: bool = False
    # The models that a partial board lacks in whole or part, with `UNKNOWN_MODEL` where a file does not say whose.
    unread: tuple[str, ...] = ()
    checks: tuple[Check, ...] = ()
    entries: tuple[Entry, ...] = ()
    # What the human labels were called, where the scores carry them.
    human: str | None = None
    # The planned running totals of those labels.
    rounds: tuple[int, ...] = ()
    # Whether its rows are published scores, and no items.
    published: bool = False
    # Only a board of votes has this.
    votes: Voting | None = None

    @property
    def unread_names(self) -> tuple[str, ...]:
        """`unread`, and the names under which those models' other runs are stored."""
        return (*self.unread, *(entry.name for entry in self.entries if entry.model in self.unread))

    def to_dict(self) -> dict[str, Any]:
        # Only the boards that need these keys have them, so the exports of others keep their format.
        def written(record: Any, *later: str) -> dict[str, Any]:
            return {name: value for name, value in asdict(record).items() if value or name not in later}

        scoring = {name: written(rules, "metric", "detail") for name, rules in self.scoring.items()}
        notices = [notice.to_dict() for notice in self.notices]
        return written(self, "rounds", "published", "votes") | {"scoring": scoring, "notices": notices}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Provenance":
        """Read what `to_dict` wrote. Fields that an earlier release did not write take their defaults."""
        nested = {
            "origins": tuple(Origin(**origin) for origin in stored["origins"]),
            "notices": tuple(Notice(**notice) for notice in stored["notices"]),
            "unread": tuple(stored.get("unread", ())),
            "votes": Voting.from_dict(stored["votes"]) if "votes" in stored else None,
            "rounds": tuple(stored.get("rounds", ())),
            "checks": tuple(Check(**check) for check in stored.get("checks", ())),
            "entries": tuple(Entry(**entry) for entry in stored.get("entries", ())),
            "scoring": {
                name: Scoring(**{**scoring, "range": scoring["range"] and tuple(scoring["range"])})
                for name, scoring in stored["scoring"].items()
            },
        }
        return cls(**{**stored, **nested})
