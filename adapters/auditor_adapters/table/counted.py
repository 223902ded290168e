"""A table that holds what a corpus metric is computed from, in two columns, where others hold a score."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from auditor_adapters.core.metrics import (
    ACCURACY,
    CLASSES,
    CORPUS,
    LOSS,
    NAMES,
    NGRAMS,
    PARTS,
    RATIO,
    CorpusMetric,
    computed_name,
    one_at_a_time,
    passes,
)
from auditor_adapters.core.ngrams import References
from auditor_adapters.core.provenance import Notice, Scoring
from auditor_adapters.core.scores import Scores
from auditor_adapters.core.source import FOR_ALL, Request
from auditor_adapters.support import sql
from auditor_adapters.support.errors import SourceError
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.names import count, listing, option, plain, quoted
from auditor_adapters.table import values
from auditor_adapters.table.cells import Cells, LayoutError
from auditor_adapters.table.headers import (
    ANSWER_KEYS,
    COSTS,
    FACT,
    TEXT_NAMES,
    has_word,
    named_like_a_loss,
)
from auditor_adapters.table.layout import Layout, find_roles, named_column

COMPUTED = CORPUS | {ACCURACY: CorpusMetric(ACCURACY, CLASSES, (0, 1))}
# With more distinct labels than this, accuracy's answers may be free text, where a wrong one is seldom a label.
MOST_CHOICES = 26
# More is most likely a column of free text.
MOST_CLASSES = 5000
# A loss whose slope on the length is surely under this is no sum. Few items give no sure slope.
FLAT, FEWEST_FOR_A_SLOPE = 0.25, 10
# In nats. Real text seldom costs under the first for a token, and guessing among all tokens costs under the second.
LOW_LOSS, HIGHEST_MEAN_LOSS = 0.2, 20
# The usual names of the two columns, the surest first. A 'loss' is mostly a mean over tokens, and so is not taken.
PREDICTIONS = ("prediction", "pred", "predicted", "predicted_label", "y_pred")
FIRST = {
    CLASSES: (*PREDICTIONS, *TEXT_NAMES["answer"][:-1]),
    NGRAMS: ("hypothesis", "hyp", "translation", "mt", *PREDICTIONS, *TEXT_NAMES["answer"][:-1]),
    LOSS: ("loglikelihood", "log_likelihood", "logprob", "nll"),
    PARTS: ("cost", "cost_usd", "total_cost"),
}
SECOND = {
    **dict.fromkeys((ACCURACY, "f1", "macro_f1", "mcc"), ANSWER_KEYS[:-1]),
    **dict.fromkeys(("bleu", "chrf"), ("ref", *TEXT_NAMES["reference"][:-1])),
    "perplexity": ("tokens", "n_tokens", "num_tokens", "words", "n_words", "num_words"),
    "bits_per_byte": ("bytes", "n_bytes", "num_bytes"),
}
NOUNS = {
    CLASSES: ("prediction", "label"),
    NGRAMS: ("output", "reference"),
    LOSS: ("summed log-likelihood", "length"),
    PARTS: ("numerator", "denominator"),
}
# The two cells travel at the end of a row's facts, until all tables have been read.
GIVEN, AGAINST = "facts[-2]", "facts[-1]"


@dataclass(frozen=True)
class Counted:
    """`first` and `second` are the columns that the user named."""

    metric: str
    first: str | None
    second: str | None
    words: Mapping[str, float | None]

    @classmethod
    def asked(cls, request: Request) -> "Counted | None":
        named = [(benchmark, name) for benchmark, name in request.metrics if not passes(name)]
        if unknown := [name for _, name in named if not computed_name(name)]:
            if "," in unknown[0]:
                raise SourceError(f"{one_at_a_time(unknown[0])} A column of scores is chosen with --score-column.")
            raise SourceError(
                f"A score table takes no {option('--metric', unknown[0])}. If that is a column, choose it with "
                f"{option('--score-column', unknown[0])}. The metrics that can be computed from it are {NAMES}."
            )
        if len(named) > 1 or (named and named[0][0] != FOR_ALL):
            raise SourceError("A table takes one such --metric, for all its benchmarks. Choose those with --benchmark.")
        metric = computed_name(named[0][1]) if named else RATIO if request.per else None
        by_texts = metric is not None and COMPUTED[metric].counts in (CLASSES, NGRAMS)
        if request.references and not by_texts:
            raise SourceError(
                f"--reference: there is no file {request.references[0]!r}. If that is a column of labels or texts, add "
                "--metric accuracy, f1, macro-f1, mcc, bleu or chrf."
            )
        if len(request.references) > 1:
            raise SourceError("A table takes one column for --reference. For several references, give text files.")
        if request.per and by_texts:
            raise SourceError(f"{option('--metric', named[0][1])} takes no --per. Leave out one of them.")
        second = next(iter(request.references), request.per)
        codes = {text: score for code, score in request.codes.items() for text in (f"{code:.15g}", repr(float(code)))}
        return cls(metric, request.columns.get("score"), second, {**request.words, **codes}) if metric else None

    @property
    def counts(self) -> str:
        return COMPUTED[self.metric].counts

    @property
    def by_texts(self) -> bool:
        return self.counts in (CLASSES, NGRAMS)

    def layout(self, file: str, cells: Cells, named: Mapping[str, str]) -> Layout:
        """The score's column only holds its place, and is named after the two."""
        cells, first = self._column(file, cells, 0, self.first, FIRST[self.counts])
        cells, second = self._column(file, cells, 1, self.second, SECOND.get(self.metric, ()))
        if first == second:
            raise LayoutError(f"{file}: {cells.name(first)!r} cannot be both {listing(NOUNS[self.counts])}.")
        name = f"{cells.name(first)} {'against' if self.by_texts else 'per'} {cells.name(second)}"
        # Where files were joined end to end, it must read as a header too.
        is_header = f"{cells.columns[first]}::varchar = {sql.literal(cells.name(first))}"
        cells = cells.with_column(name, f"if({is_header}, {sql.literal(name)}, '0')")
        layout = find_roles(file, cells, {**named, "score": name})
        roles = {role: i for role, i in layout.roles.items() if role in named or i not in (first, second)}
        return replace(layout, roles=roles, counted=(first, second), has_key=self.by_texts)

    def key_of_wide(self, file: str, cells: Cells, named: Mapping[str, str]) -> Layout | None:
        """Where no column holds the models or the predictions, each column beside the labels may be a model's."""
        names = [plain(column) for column in cells.header]
        if self.counts != CLASSES or self.first or not set(names).isdisjoint(FIRST[CLASSES]):
            return None
        key = self.second or next((cells.header[names.index(name)] for name in ANSWER_KEYS if name in names), None)
        if key is None:
            return None
        cells, column = named_column(file, cells, FACT, key)[:2]
        layout = find_roles(file, cells, named)
        roles = {role: i for role, i in layout.roles.items() if role in named or i != column}
        if roles.keys() & {"model", "score"}:
            return None
        return replace(layout, roles=roles, free=tuple(i for i in layout.free if i != column), counted=(column,))

    def _column(
        self, file: str, cells: Cells, side: int, name: str | None, usual: tuple[str, ...]
    ) -> tuple[Cells, int]:
        if name is not None:
            return named_column(file, cells, FACT, name)[:2]
        for one in usual:
            if found := [column for column in cells.header if plain(column) == one]:
                return named_column(file, cells, FACT, found[0])[:2]
        if scored := [column for column in cells.header if computed_name(column) == self.metric]:
            raise LayoutError(
                f"{file} has no column for each item's {NOUNS[self.counts][side]}, but its column {scored[0]!r} may "
                f"hold the scores. To read those, replace --metric with {option('--score-column', scored[0])}."
            )
        flag = "--score-column" if not side else "--reference" if self.by_texts else "--per"
        raise LayoutError(
            f"{file} has no column for each item's {NOUNS[self.counts][side]}, which {COMPUTED[self.metric].title} "
            f"needs. Name it with {flag}. Its columns are {quoted(map(cells.name, range(len(cells.header))), 12)}. "
            "If it already holds each item's score, leave out --metric."
        )

    def settle(self, scores: Scores, layout: Layout) -> tuple[Scoring, list[Notice]]:
        """Give every row its counts and its own score."""
        first, second = (layout.cells.name(layout.counted[end]) for end in (0, -1))
        scoring = Scoring(metric=self.metric, lower_is_better=COMPUTED[self.metric].lower_is_better)
        if self.by_texts:
            _refuse(scores, f"{values.as_text(AGAINST, 'VARCHAR')} is null", second, "is blank. Fill it in.")
        if self.counts == NGRAMS:
            signature, notices = self._settle_ngrams(scores)
            return replace(scoring, detail=signature), notices
        if self.counts == CLASSES:
            label, prediction = self._class_of(AGAINST), self._class_of(GIVEN)
            _refuse(scores, f"({label}) is null", second, "is blank by --value. Give it a class.")
            if self.metric == "f1":
                fix = "Use --metric macro-f1, or give the positive class 1, as with --value spam=1 --value ham=0."
                _refuse(scores, f"({label}) not in (0, 1)", second, f"is not 0 or 1, as F1 needs. {fix}")
            scores.settle(score=f"(({label}) = ({prediction}))::double", counts=f"[{label}, {prediction}]")
            self._refuse_strays(scores, None if layout.wide else first)
            return Scoring() if self.metric == ACCURACY else scoring, []
        self._settle_numbers(scores, first, second)
        said = _mean_losses(scores, first, second) if self.counts == LOSS else ()
        lower = scoring.lower_is_better or named_like_a_loss(first) or has_word(first, COSTS)
        detail = f"{first} per {second}" if self.metric == RATIO else f"from {first} per {second}"
        return replace(scoring, lower_is_better=lower, detail=detail), list(said)

    def _refuse_strays(self, scores: Scores, column: str | None) -> None:
        """Probabilities, or classes under other names, would all count as wrong."""
        [(classes,)] = scores.fetch("select count(distinct counts[1]) from scores")
        # One class is no column of labels, and nor is free text. Both have a message of their own.
        if classes < 2 or classes > (MOST_CHOICES if self.metric == ACCURACY else MOST_CLASSES):
            return
        found = scores.fetch(
            f"""select model, count(*) filter (stray), count(*), arg_min({GIVEN}, row) filter (stray) from (
                select *, counts[2] not in (select counts[1] from scores) as stray from scores where score is not null)
            group by model having 2 * count(*) filter (stray) > count(*) order by 1 limit 1"""
        )
        for model, strays, total, cell in found:
            number = values.as_number(cell)
            fix = (
                "If they are probabilities or logits, threshold them, so that each is a class."
                if number is not None and number % 1
                else "Write the classes as the labels do, or translate them with --value."
            )
            whose = f" of {model}" if model else ""
            leave = f" To go on without that model, add {option('--exclude', model)}." if model else ""
            raise SourceError(
                f"{strays:,} of the {total:,} predictions{whose} in column {column or model!r} are no "
                f"item's label, such as {cell[:40]!r}. {fix}{leave}"
            )

    def _class_of(self, cell: str) -> str:
        """A class's number: its own, or else 48 bits of its name's hash, which is the same in every file."""
        number, name = values.as_score(cell, "VARCHAR", self.words), f"lower({values.as_text(cell, 'VARCHAR')})"
        # 'pass' and 'correct' read as 1 only where that is what F1 asks for. Elsewhere they are two classes.
        if self.metric != "f1":
            kept = f"try_cast({cell} as double) is not null or {sql.among(name, [*self.words, 'true', 'false'])}"
            number = f"if({name} is null or {kept} or {'*' in self.words}, {number}, 'nan'::double)"
        return f"if(not isfinite({number}), (md5_number_lower({name}) >> 16)::double, {number})"

    def _settle_numbers(self, scores: Scores, first: str, second: str) -> None:
        top, bottom = (f"({values.as_score(cell, 'VARCHAR', self.words)})" for cell in (GIVEN, AGAINST))
        fault = "is no finite number. Write it with no unit or currency sign, or score a word with --value."
        for number, column, cell in ((top, first, GIVEN), (bottom, second, AGAINST)):
            _refuse(scores, f"not abs({number}) < 1e60", column, fault, cell)
        _refuse(scores, f"{bottom} < 0", second, "is negative, and cannot be divided by. Correct it.")
        if self.counts == LOSS:
            if scores.fetch(f"select 1 from scores where {top} < 0 limit 1"):
                fix = "Give log-likelihoods, or their negatives, in all rows."
                _refuse(scores, f"{top} > 0", first, f"is positive, where others are negative. {fix}", GIVEN)
            top = f"abs({top})"
        scores.settle(score=f"if({bottom} is null, null, {top})", counts=f"[{top}, {bottom}]")

    def _settle_ngrams(self, scores: Scores) -> tuple[str, list[Notice]]:
        """A blank output is an empty text, which matches nothing."""
        output = f"coalesce({GIVEN}, '')"
        pairs = scores.fetch(f"select distinct {AGAINST}, {output} from scores")
        rows, notices, signature = list[tuple[object, ...]](), list[Notice](), ""
        # Each reference's first output, then its second, and so on: only one model's worth of n-grams is held at once.
        turns = [(turn, pair) for own in grouped(pairs, lambda p: p[0]).values() for turn, pair in enumerate(own)]
        for turn, own in grouped(turns, lambda entry: entry[0]).items():
            references = References(self.metric, [[reference] for _, (reference, _) in own])
            counts, own_scores, signature = references.ngrams([text for _, (_, text) in own])
            rows += [(*pair, *found) for (_, pair), *found in zip(own, counts, own_scores, strict=True)]
            notices += () if turn else references.cautions()
        shape = {"reference": "varchar", "output": "varchar", "own_counts": "double[]", "own_score": "double"}
        listed = sql.listed([dict(zip(shape, row, strict=True)) for row in rows], shape)
        scores.fetch(f"create or replace table ngrams as from {listed}")
        found = f"from ngrams where reference = {AGAINST} and output = {output}"
        scores.settle(score=f"(select own_score {found})", counts=f"(select own_counts {found})")
        return signature, notices


def _refuse(scores: Scores, condition: str, column: str, fault: str, cell: str = AGAINST) -> None:
    for file, row, text in scores.fetch(f"select file, row, {cell} from scores where {condition} order by all limit 1"):
        shown = f"{text[:40]!r} in " if text and text.strip() else ""
        raise SourceError(f"{scores.place(file, row)}: {shown}column {column!r} {fault}")


def _mean_losses(scores: Scores, loss: str, length: str) -> Iterator[Notice]:
    """On logarithmic scales a summed loss grows with the length at a slope of about 1, and a mean loss at 0."""
    found = scores.fetch(
        """select model, regr_slope(y, x), sqrt(abs(1 - regr_r2(y, x)) * var_pop(y) / var_pop(x) / (count(*) - 2)),
            sum(loss) / sum(size), max(loss), var_pop(x) > 1e-9, count(*)
        from (select *, ln(loss) as y, ln(size) as x from (
            select benchmark, model, nullif(counts[1], 0) as loss, nullif(counts[2], 0) as size from scores))
        where x + y is not null group by benchmark, model having count(*) > 2 order by benchmark, model"""
    )
    fix = f"If it is a mean over each item's text, multiply it by {length!r}, since the sum is needed."
    for model, slope, error, rate, largest, varies, items in found:
        whose = f" of {model}" if model else ""
        if varies and items >= FEWEST_FOR_A_SLOPE and slope + 3 * error < FLAT:
            raise SourceError(
                f"The column {loss!r}{whose} does not grow with {length!r}, as a summed log-likelihood does. {fix} "
                f"If it is a sum after all, replace --metric with {option('--score-column', loss)} "
                f"{option('--per', length)}, which gives the ratio of the totals."
            )
        # Where the lengths are all alike, only the size of the loss can tell.
        if rate < LOW_LOSS and largest < HIGHEST_MEAN_LOSS and not (varies and slope - 3 * error > FLAT):
            said = f"The column {loss!r}{whose} gives only {rate:.2g} nats for each of its {length!r}."
            yield Notice("odd_scores", f"{said} {fix} These scores are then wrong.")


def unlike_references(scores: Scores, metric: str | None) -> Iterator[Notice]:
    """Once tables' items are paired: those whose label or reference is not the same in all rows."""
    if metric not in COMPUTED or (counts := COMPUTED[metric].counts) not in (CLASSES, NGRAMS):
        return
    value = "counts[1]" if counts == CLASSES else f"trim({AGAINST})"
    differs = f"min({value}) < max({value})"
    found = scores.fetch(f"select item from scores group by benchmark, item having {differs} order by length(item), 1")
    if items := [item for (item,) in found]:
        said = f"The {NOUNS[counts][1]} differs between the rows of {count(len(items), 'item')} ({listing(items, 3)})"
        yield Notice("changed_questions", f"{said}. Each row is scored against its own.")
