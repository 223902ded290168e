"""Whether a table holds votes, and which column holds what."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from auditor_adapters.core.provenance import Notice
from auditor_adapters.core.scores import Scores
from auditor_adapters.core.source import Request
from auditor_adapters.support import sql
from auditor_adapters.support.errors import SourceError
from auditor_adapters.support.names import option, plain, quoted
from auditor_adapters.table.cells import Cells
from auditor_adapters.table.headers import FILE_NAME, kind_of, usual_names
from auditor_adapters.table.layout import named_column
from auditor_adapters.table.values import as_text, reads_as_score
from auditor_adapters.table.votes.outcomes import LOSSES, OUTCOMES, WINS, Outcome, truth

SIDES = (
    *((f"{stem}_a", f"{stem}_b") for stem in ("model", "system", "model_name", "agent", "llm")),
    ("model_a_name", "model_b_name"),
    ("left", "right"),
    ("model_1", "model_2"),
    ("model1", "model2"),
)
WINNER_AND_LOSER = (
    *((f"winner{ending}", f"loser{ending}") for ending in ("", "_model", "_name")),
    ("winning_model", "losing_model"),
    ("model_winner", "model_loser"),
)
TIE_FLAGS = ("tie", "draw", "is_tie", "is_draw", "tied")
# Among the columns of an origin. It shows that the table did not say which model was on which side.
LOSER = "loser"
NO_SIDES = "names a winner and a loser, and so has no sides"
WINNERS = ("winner", "outcome", "verdict", "preference", "preferred", "vote", "judgment", "judgement", "result")
ONE_HOT = ("winner_model_a", "winner_model_b", "winner_tie")
CHOSEN = ("chosen_model_name", "both_equal")
RIVALS = ("baseline", "baseline_model", "opponent", "reference_model")
COUNTS = ("count", "votes")
VOTERS = (
    *("voter", "judge", "worker", "annotator", "rater", "user", "visitor"),
    *("reviewer", "evaluator", "labeler", "labeller", "participant", "respondent"),
)
# A column may hold voters if its name has one of these, and else only words for an id.
VOTER_HINTS = {*VOTERS, "account", "client", "customer", "device", "email", "ip", "member", "person", "tester", "uid"}
ID_WORDS = {"id", "uuid", "hash", "hashed", "name", "key", "anon", "anonymous", "address"}
SIDE_WORDS = (("left", "right"), ("a", "b"), ("1", "2"), ("first", "second"))
CLUSTERS = {
    "clusters": ("cluster", "cluster_id"),
    "voters": (*(name + ending for name in VOTERS for ending in ("", "_id", "_hash")), "userid", "username"),
    "sessions": ("evaluation_session_id", "session_hash", "session_id"),
    "questions": (
        *("question_id", "prompt_id", "item_id", "item", "qid", "conversation_pair_id"),
        *("question", "prompt", "instruction"),
    ),
}
# Arena's own board counts a vote only if all these hold.
COUNTED_IF = ("anony", "dedup_tag.sampled")
SAMPLED_ROWS = 100
# The model of a lone table that names none.
CANDIDATE = "candidate"


@dataclass(frozen=True)
class VoteLayout:
    """`sides` are SQL for the two models. `clusters` has the columns that could serve, by what they are called."""

    cells: Cells
    sides: tuple[str, str]
    outcome: Outcome
    mapping: Mapping[str, str]
    count: int | None = None
    benchmark: int | None = None
    humans: tuple[int, ...] = ()
    clusters: Mapping[str, int] = field(default_factory=dict)
    counted_if: tuple[int, ...] = ()


def column_called(cells: Cells, names: Sequence[str], taken: Collection[int] = ()) -> int | None:
    header = [plain(name) for name in cells.header]
    return next((header.index(name) for name in names if name in header and header.index(name) not in taken), None)


def _side_names(cells: Cells) -> tuple[str, str] | None:
    header = set(map(plain, cells.header))
    return next((sides for sides in SIDES if header.issuperset(sides)), None)


def hold_words(texts: Sequence[str]) -> bool:
    return 2 * sum(bool(text) and not reads_as_score(text) for text in texts) > len(texts)


def hold_rivals(first: Sequence[str], second: Sequence[str]) -> bool:
    """The same few names, and hardly ever the same in one row, as two models' answers or grades would be."""
    shared, names = {*first} & {*second} - {""}, {*first, *second}
    alike = sum(a == b for a, b in zip(first, second, strict=True))
    return (
        len(shared) > 1 and 2 * len(shared) >= len(names) and 2 * len(names) <= len(first) and 20 * alike < len(first)
    )


def _named_sides(cells: Cells, named: str, scores: Scores) -> tuple[str, str] | None:
    """In a table of item scores, 'a,b' joins two columns to one model's name."""
    names = [plain(name) for name in named.split(",")]
    columns = [i for name in names if (i := column_called(cells, [name])) is not None]
    if named in cells.header or not len(names) == len(set(columns)) == 2:
        return None
    a, b = names
    by_name = any(
        [other if word == one else word for word in a.split("_")] == b.split("_")
        for words in SIDE_WORDS
        for one, other in (words, words[::-1])
    )
    return (a, b) if by_name or hold_rivals(*cells.texts(scores, columns, 10 * SAMPLED_ROWS).values()) else None


def between_two(file: str, cells: Cells, request: Request, scores: Scores) -> VoteLayout | None:
    """A table that names both models. Columns of those names that hold numbers are two models' scores."""
    named = request.columns.get("model", "none")
    if not _side_names(cells) and (found := _winner_and_loser(file, cells, request, scores)):
        return found
    if (names := _side_names(cells) if named == "none" else _named_sides(cells, named, scores)) is None:
        return None
    sides = [i for name in names if (i := column_called(cells, [name])) is not None]
    if _hold_scores(cells, sides, request, scores):
        return None
    cells, outcome = _outcome(file, cells, request)
    if outcome is None:
        if likely := [name for name in cells.header if any(word in plain(name).split("_") for word in WINNERS)]:
            raise SourceError(
                f"{file} has votes, and the winner could be in column {quoted(likely, last='or')}. "
                f"Name it, such as {option('--score-column', likely[0])}."
            )
        return None
    a, b = (text_of(cells, i) for i in sides)
    mapping = {"model_a": cells.name(sides[0]), "model_b": cells.name(sides[1])}
    return _with_roles(file, VoteLayout(cells, (a, b), outcome, mapping), request, sides)


def _hold_scores(cells: Cells, sides: Sequence[int], request: Request, scores: Scores) -> bool:
    seen = [text for texts in cells.texts(scores, sides, SAMPLED_ROWS).values() for text in texts if text]
    return 2 * sum(reads_as_score(text) or text.lower() in request.words for text in seen) > len(seen)


def _winner_and_loser(file: str, cells: Cells, request: Request, scores: Scores) -> VoteLayout | None:
    """The sides go by the models' names, since with the winner first, side a would seem to decide every vote."""
    header = [plain(name) for name in cells.header]
    names = next((names for names in WINNER_AND_LOSER if {*names} <= {*header}), None)
    if names is None or "score" in request.columns:
        return None
    named, sides = request.columns.get("model"), [header.index(name) for name in names]
    other_model = {*map(plain, named.split(","))} != {*names} if named else {*header} & {*usual_names("model")}
    if other_model or _hold_scores(cells, sides, request, scores):
        return None
    if request.traits or request.shows_votes or any(kind_of(role) == "human" for role in request.columns):
        raise SourceError(f"{file} {NO_SIDES} to hold equal or to label. Write it with model_a, model_b and winner.")
    winner, loser = (as_text(cells.columns[i], cells.types[i]) for i in sides)
    ties = ", ".join(sql.literal(word) for word, points in OUTCOMES.items() if points == 0.5)
    if scores.fetch(f"select 1 from {cells.rows} where lower({winner}) in ({ties}) limit 1"):
        raise SourceError(
            f"{file} has a tie in place of a winner, which does not say which two models tied. Name both, and mark "
            "such rows as true in a column tie."
        )
    marks = [i for i, name in enumerate(header) if name in (*TIE_FLAGS, *WINNERS) and i not in sides]
    tied = [f"lower({text_of(cells, i)}) in ({ties})" for i in marks]
    tied += [truth(text_of(cells, i)) for i in marks if header[i] in TIE_FLAGS]
    first = f"({winner}) <= ({loser})"
    # No model is called so, as one may be called B.
    outcome = (
        f"case when {' or '.join(['false', *tied])} then 'a=b' when {first} then 'a>b' when not {first} then 'b>a' end"
    )
    layout = VoteLayout(
        cells.with_column(" / ".join(map(cells.name, (sides[0], *marks))), outcome),
        (f"if({first}, {winner}, {loser})", f"if({first}, {loser}, {winner})"),
        Outcome((len(header),)),
        {LOSER: cells.name(sides[1])},
    )
    return _with_roles(file, layout, request, sides)


def against_one(file: str, cells: Cells, request: Request, scores: Scores, unnamed: str) -> VoteLayout | None:
    """A table with one column of wins and losses against a baseline, or of A and B. `unnamed` stands for its model."""
    cells, outcome = _outcome(file, cells, request, ("score", "label"))
    if outcome is None or len(outcome.columns) > 1:
        return None
    [texts] = cells.texts(scores, outcome.columns, SAMPLED_ROWS).values()
    words, model = {text.lower().strip("[]") for text in texts}, None
    if (named := request.columns.get("model", "none")) not in ("none", FILE_NAME):
        cells, model, _ = named_column(file, cells, "model", named)
    elif "model" not in request.columns:
        model = column_called(cells, usual_names("model"))
    rival = column_called(cells, RIVALS)
    # A column of answers may hold A and B too.
    says_winner = "score" in request.columns or plain(cells.name(outcome.columns[0])) in set(WINNERS) - {"result"}
    if not words.isdisjoint((*WINS, *LOSSES)):
        sides = unnamed, "baseline"
    elif model is None and says_winner and words & {"a", "b", "model_a", "model_b"} and words <= {"", *OUTCOMES}:
        sides = "A", "B"
    else:
        return None
    if names := _side_names(cells):
        raise SourceError(
            f"{file} has votes, but {quoted(names)} hold numbers, which could be scores. If they stand for the "
            "models, write them as names, such as m1."
        )
    if model is None and unnamed == CANDIDATE:
        said = f"{file} names no model, so every vote is taken to be between the same two, {quoted(sides)}."
        notice = Notice("unnamed_sides", f"{said} If they differ from row to row, name them in model_a and model_b.")
        cells = replace(cells, notices=(*cells.notices, notice))
    columns = dict(zip(("model_a", "model_b"), zip((model, rival), sides, strict=True), strict=True))
    a, b = (sql.literal(name) if i is None else text_of(cells, i) for i, name in columns.values())
    mapping = {role: f"(called {name})" if i is None else cells.name(i) for role, (i, name) in columns.items()}
    taken = [i for i in (model, rival) if i is not None]
    return _with_roles(file, VoteLayout(cells, (a, b), outcome, mapping), request, taken)


def text_of(cells: Cells, column: int) -> str:
    """Not yet trimmed, which is far cheaper once the votes are counted."""
    cell, kind = cells.columns[column], cells.types[column]
    return as_text(cell, kind) if kind in ("DOUBLE", "FLOAT") else f"{cell}::varchar"


def _outcome(file: str, cells: Cells, request: Request, more: Sequence[str] = ()) -> tuple[Cells, Outcome | None]:
    if "score" in request.columns:
        cells, column, _ = named_column(file, cells, "score", request.columns["score"])
        return cells, Outcome((column,))
    labels = {plain(name) for role, name in request.columns.items() if kind_of(role) == "human"}
    for names in (*((name,) for name in (*WINNERS, *more) if name not in labels), ONE_HOT, CHOSEN, CHOSEN[:1]):
        found = tuple(i for name in names if (i := column_called(cells, [name])) is not None)
        if len(found) == len(names):
            return cells, Outcome(found)
    return cells, None


def _with_roles(file: str, layout: VoteLayout, request: Request, sides: Sequence[int]) -> VoteLayout:
    cells, named = layout.cells, dict[str, int]()
    for role, name in request.columns.items():
        if role in ("run", "level", "second") and name.lower() != "none":
            raise SourceError(
                f"{file} has votes, which have no runs and no second factor or metric. Leave out {name!r}."
            )
        if kind_of(role) in ("count", "benchmark", "cluster", "item", "human") and name.lower() != "none":
            cells, named[role], _ = named_column(file, cells, role, name)
    if (count := named.get("count")) is None and "count" not in request.columns:
        count = column_called(cells, COUNTS)
    humans = tuple(column for role, column in named.items() if kind_of(role) == "human")
    if set(humans) & set(layout.outcome.columns):
        raise SourceError(f"{file}: --human and --score-column name the same column. The second is the judge's.")
    taken, clusters = {*sides, *layout.outcome.columns, *humans}, dict[str, int]()
    if "cluster" in named:
        name = plain(cells.name(named["cluster"]))
        clusters[next((noun for noun, names in CLUSTERS.items() if name in names), "clusters")] = named["cluster"]
    elif "cluster" not in request.columns:
        found = {noun: column_called(cells, names, taken) for noun, names in CLUSTERS.items()}
        clusters = {
            noun: i
            for noun, i in (found | {"questions": named.get("item", found["questions"])}).items()
            if i is not None
        }
        if "voters" not in clusters:
            cells = replace(cells, notices=(*cells.notices, *_likely_voters(cells, {*taken, *clusters.values()})))
    counted_if = []
    for name in COUNTED_IF:
        if name.partition(".")[0] in cells.header:
            cells, column, _ = named_column(file, cells, "cluster", name)
            counted_if.append(column)
    roles = {"count": count, **{role: i for role, i in named.items() if kind_of(role) in ("benchmark", "human")}}
    mapping = {**layout.mapping, "winner": " / ".join(map(cells.name, layout.outcome.columns))}
    mapping |= {role: cells.name(i) for role, i in roles.items() if i is not None}
    return replace(
        layout,
        cells=cells,
        mapping=mapping,
        count=count,
        benchmark=named.get("benchmark"),
        humans=humans,
        clusters=clusters,
        counted_if=tuple(counted_if),
    )


def _likely_voters(cells: Cells, taken: Collection[int]) -> list[Notice]:
    for i, name in enumerate(cells.header):
        if i not in taken and (words := set(plain(name).split("_")) - ID_WORDS) and words <= VOTER_HINTS:
            said = f"The column {name!r} is not used. If it says who voted, add {option('--cluster-column', name)}"
            return [Notice("possible_clusters", f"{said}, since a few busy voters can make a lead.")]
    return []
