"""Reading tables of votes into `Scores`. Each is read once, and its rows are counted before they are understood."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from auditor_adapters.core.provenance import UNNAMED, Notice, Origin, Provenance, Scoring, Voting
from auditor_adapters.core.scores import Scores
from auditor_adapters.core.source import Request
from auditor_adapters.support import sql
from auditor_adapters.support.errors import ContentError, SourceError
from auditor_adapters.support.names import count, listing, option, plain, quoted
from auditor_adapters.table.cells import Cells
from auditor_adapters.table.headers import CLUSTER_NOUNS, FACT
from auditor_adapters.table.values import as_text
from auditor_adapters.table.votes.copies import Copies
from auditor_adapters.table.votes.layout import CLUSTERS, COUNTED_IF, VoteLayout, text_of
from auditor_adapters.table.votes.outcomes import POINTS, Outcome, truth
from auditor_adapters.table.votes.sided import shown_texts, trait_counts

# With fewer, the cluster lens does not count, so such a column is chosen last.
LEAST_CLUSTERS = 5
MOST_VOTES = 10**12


def _named(columns: Mapping[str, str]) -> str:
    return ", ".join(f"{expression} as {name}" for name, expression in columns.items())


def _row_number(cells: Cells) -> str:
    return cells.row_number or f"row_number() over () + {cells.header_row}"


class VoteReader:
    """`mappings` has, for each table that was added, its file and how its columns were understood."""

    def __init__(self, request: Request, scores: Scores, *, several: bool) -> None:
        self.request, self.scores, self._copies = request, scores, Copies(scores, several=several)
        self.mappings: list[tuple[str, dict[str, str]]] = []
        self._cluster_columns: list[dict[str, str]] = []
        self._notices: list[Notice] = []
        self._left_out: Counter[str] = Counter()

    def add(self, file: str, name: str, layout: VoteLayout) -> None:
        if self.request.one_model:
            raise SourceError(f"{name} has votes between models, and no one model's scores. Use `auditor audit`.")
        given = (*self.request.words.values(), *self.request.codes.values())
        if any(points not in (None, *POINTS) for points in given):
            raise SourceError(f"{name} has votes, so --value takes 1 where side a wins, 0 where b does, or 0.5.")
        written = self._written(name, layout)
        self.scores.fetch(f"create or replace table counted as {self._interpreted(layout, written)}")
        self._check(name, layout)
        self._copies.add(name, layout, _row_number(layout.cells))
        number = len(self.mappings)
        kinds = f"""select {number} as file, row as kind, a, b, benchmark, outcome, ratings, traits, question, facts,
            (votes / copies)::bigint as each from counted
            where counts and outcome is not null and a != b and votes > 0"""
        for table, rows in (("kinds", kinds), ("ballots", self._ballots(layout, written, number))):
            self.scores.fetch(f"insert into {table} {rows}" if number else f"create table {table} as {rows}")
        self.scores.fetch(
            """drop table counted; create or replace view votes as
            select *, each * copies as votes from ballots join kinds using (file, kind)"""
        )
        self.mappings.append((file, dict(layout.mapping)))
        self._cluster_columns.append({noun: layout.cells.name(i) for noun, i in layout.clusters.items()})
        self._notices += layout.cells.notices

    def finish(self, about: Provenance, where: str, revisions: Sequence[str | None]) -> Provenance:
        if not self.scores.fetch("from votes limit 1"):
            raise SourceError(f"{where} has no vote with a winner or a tie between two different models.")
        if len({"benchmark" in mapping for _, mapping in self.mappings}) > 1:
            raise SourceError(f"Only some of {where} have the column of benchmarks.")
        self._notices += self._copies.check()
        noun = self._chosen_clusters()
        self._hand_over(where, noun)
        origins = tuple(
            Origin(file, revision, mapping | ({"cluster": own[noun]} if noun in own else {}))
            for (file, mapping), own, revision in zip(self.mappings, self._cluster_columns, revisions, strict=True)
        )
        scoring = {name: Scoring(cluster_noun=self._called(noun)) for name in self.scores.distinct("benchmark")}
        notices = (*self._notices, *self._cautions())
        return replace(about, origins=origins, scoring=scoring, notices=notices, votes=Voting(self.request.traits))

    def _written(self, name: str, layout: VoteLayout) -> dict[str, str]:
        """SQL for the cells that tell one kind of row from another, as they are written."""
        cells, request = layout.cells, self.request
        said = (*layout.outcome.columns, *layout.humans)
        chosen = {"a": layout.sides[0], "b": layout.sides[1], "benchmark": "null::varchar", "votes": "'1'"}
        chosen |= {f"said{i}": text_of(cells, column) for i, column in enumerate(said)}
        chosen |= {f"if{i}": text_of(cells, column) for i, column in enumerate(layout.counted_if)}
        chosen |= {role: text_of(cells, i) for role in ("benchmark",) if (i := layout.benchmark) is not None}
        chosen |= {} if layout.count is None else {"votes": text_of(cells, layout.count)}
        for i, trait in enumerate(request.traits):
            chosen[f"of_a{i}"], chosen[f"of_b{i}"] = trait_counts(name, cells, trait)
        if request.each_vote:
            question = layout.clusters.get("questions")
            chosen["question"] = "''" if question is None else f"md5(coalesce({text_of(cells, question)}, ''))"
        if request.shows_votes:
            named = [own for role, own in request.columns.items() if role.startswith(FACT)]
            hidden = [own for columns in layout.mapping.values() for own in columns.split(" / ")]
            texts = shown_texts(name, cells, named, hidden)
            self.scores.fact_names = tuple(texts)
            chosen["facts"] = f"[{', '.join(texts.values())}]::varchar[]"
        return chosen | ({"place": _row_number(cells)} if request.each_vote else {})

    def _ballots(self, layout: VoteLayout, written: Mapping[str, str], file: int) -> str:
        """SQL for the clusters of each kind of row. They are read apart, since with them few rows would be alike.

        Only a digest of a voter or a question is held, and only until the clusters are numbered.
        """
        cells, digests = layout.cells, dict.fromkeys(CLUSTERS, "null::ubigint")
        for noun, column in layout.clusters.items():
            text = as_text(cells.columns[column], cells.types[column])
            digests[noun] = f"if({text} is null, null, hash({text}))"
        if not layout.clusters:
            return f"select {file} as file, row as kind, row, copies, {_named(digests)} from counted"
        keys = ["place"] if self.request.each_vote else list(written)
        rows = _named({**{key: written[key] for key in keys}, **digests, "row": _row_number(cells)})
        return f"""select {file} as file, kind.row as kind, own.row, 1::bigint as copies, {", ".join(digests)}
            from (select {rows} from {cells.rows}) own join counted kind
            on {" and ".join(f"own.{key} is not distinct from kind.written.{key}" for key in keys)}"""

    def _interpreted(self, layout: VoteLayout, written: Mapping[str, str]) -> str:
        """SQL for the table's different rows, how many `copies` there are of each, and what they mean."""
        rows = f"select {_named({**written, 'row': _row_number(layout.cells)})} from {layout.cells.rows}"
        counted = f"select * exclude row, min(row) as row, count(*) as copies from ({rows}) group by all"
        keys = ", ".join(["place"] if self.request.each_vote else written)
        counted = f"select *, struct_pack({keys}) as written from ({counted})"
        request, own = self.request, len(layout.outcome.columns)
        said = [f"said{i}" for i in range(own + len(layout.humans))]
        flags = [f"if{i}" for i in range(len(layout.counted_if))]
        trimmed = ", ".join(f"{as_text(x, 'VARCHAR')} as {x}" for x in ("a", "b", "benchmark", "votes", *said, *flags))
        humans = (Outcome(()).points([cell], request) for cell in said[own:])
        traits = (
            f"if(least({a}, {b}) < 0, 'nan', if({a} + {b} = 0, 0, ({a} - {b}) / ({a} + {b})))"
            for a, b in ((f"of_a{i}", f"of_b{i}") for i in range(len(request.traits)))
        )
        chosen = {
            "benchmark": "benchmark" if layout.benchmark is not None else sql.literal(UNNAMED),
            "outcome": f"({layout.outcome.points(said[:own], request)})::double",
            "ratings": f"[{', '.join(humans)}]::double[]",
            "said": f"[{', '.join(said)}]",
            "votes": "coalesce(try_cast(votes as double), 'nan') * copies",
            "whole": "coalesce(try_cast(votes as double) % 1 = 0, false)",
            "counts": " and ".join(["true", *(f"{truth(flag)} is not false" for flag in flags)]),
            "traits": f"[{', '.join(traits)}]::double[]",
            "question": "question" if request.each_vote else "null::varchar",
            "facts": "facts" if request.shows_votes else "null::varchar[]",
        }
        columns = f"a, b, row, copies, written, {_named(chosen)}"
        # A spreadsheet may end in empty rows.
        filled = f"coalesce({', '.join(said)}) is not null or coalesce(a, b) is not null"
        return f"select {columns} from (select * replace ({trimmed}) from ({counted})) where {filled}"

    def _check(self, name: str, layout: VoteLayout) -> None:
        faults = {
            "name": "a is null or b is null or benchmark is null",
            "count": f"not whole or not votes between 0 and {MOST_VOTES}",
            "listed": "votes > 1" if self.request.each_vote else "false",
            "outcome": "isnan(outcome)",
            "label": "isnan(list_sum(ratings))",
            "trait": "isnan(list_sum(traits))",
        }
        left_out = {
            "uncounted": "not counts",
            "blank": "counts and outcome is null",
            "itself": "counts and outcome is not null and a = b",
            "no_trait": "counts and outcome is not null and a != b and list_count(traits) < len(traits)",
        }
        firsts = ", ".join(f"min(row) filter (counts and ({fault}))" for fault in faults.values())
        sums = ", ".join(f"coalesce(sum(votes) filter (whole and {which}), 0)" for which in left_out.values())
        [found] = self.scores.fetch(f"select {firsts}, {sums} from counted")
        for kind, row in zip(faults, found, strict=False):
            if row is not None:
                raise self._fault(kind, f"{name}, row {row}", row, layout)
        self._left_out.update(dict(zip(left_out, map(int, found[len(faults) :]), strict=True)))

    def _fault(self, kind: str, place: str, row: int, layout: VoteLayout) -> SourceError:
        [(a, b, said, ratings)] = self.scores.fetch(f"select a, b, said, ratings from counted where row = {row}")
        own = len(layout.outcome.columns)
        if kind == "name":
            return ContentError(
                f"{place} lacks {'its benchmark' if a and b else 'a model'}.", "Fill it in, or remove the row."
            )
        if kind == "count":
            column = layout.mapping["count"]
            fix = "Correct it or, if each row is one vote, add --count-column none."
            return SourceError(f"{place}: {column!r} is not a whole number of votes, from 0 up. {fix}")
        if kind == "listed":
            return SourceError(f"{place} stands for several votes, and a label sheet needs a row for each.")
        if kind == "trait":
            return SourceError(f"{place}: --control needs numbers from 0 up, such as the length of each answer.")
        if kind == "outcome" and own > 1:
            return ContentError(
                f"{place}: the columns {layout.mapping['winner']} do not give one outcome.", "Correct them."
            )
        word = (
            said[0] if kind == "outcome" else next(w for w, x in zip(said[own:], ratings, strict=True) if x and x != x)
        )
        if word in (a, b):
            return SourceError(
                f"{place}: the winner {word!r} could be the model of that name or the other side. Name the models "
                "otherwise, or write the winner as left or right."
            )
        return SourceError(
            f"{place}: the outcome {word[:60]!r} is neither of the two models, nor a known word such as model_a, "
            f"model_b or tie. Say what it means with {option('--value', f'{word[:60]}=1')} if side a wins, =0 if b "
            f"does, =0.5 for a tie, or nothing after = to leave it out."
        )

    def _chosen_clusters(self) -> str | None:
        """Of voters and questions, the fewer tie the votes together more. One that never repeats ties none."""
        if not (nouns := list(dict.fromkeys(noun for own in self._cluster_columns for noun in own))):
            return None
        counts = (f"[count(distinct {noun}), sum(votes) filter ({noun} is not null)]" for noun in nouns)
        [found] = self.scores.fetch(f"select {', '.join(counts)} from votes")
        sizes = {noun: size for noun, (size, votes) in zip(nouns, found, strict=True) if 1 < size < votes}
        chosen = min(sizes, key=lambda noun: (sizes[noun] < LEAST_CLUSTERS, sizes[noun]), default=None)
        for noun in sizes:
            if noun != chosen:
                column = next(own[noun] for own in self._cluster_columns if noun in own)
                said = f"The {sizes[chosen or noun]:,} {chosen} are the clusters. For the {sizes[noun]:,} {noun}, add"
                self._notices.append(Notice("other_clusters", f"{said} {option('--cluster-column', column)}."))
        return chosen

    def _called(self, noun: str | None) -> str:
        column = next((plain(own["clusters"]) for own in self._cluster_columns if "clusters" in own), "")
        if noun != "clusters" or column in ("", *CLUSTERS["clusters"]):
            return noun or "clusters"
        return CLUSTER_NOUNS.get(column, f"values of {column}")

    def _hand_over(self, where: str, noun: str | None) -> None:
        """Clusters are numbered as they first appear, so that they keep their numbers while votes are added."""
        rows, cluster = "votes", "null"
        if noun:
            self.scores.fetch(
                f"""create table numbers as select {noun} as digest,
                row_number() over (order by min(file * 1e12 + row)) - 1 as number
                from votes where {noun} is not null group by 1"""
            )
            rows, cluster = f"votes left join numbers on digest = {noun}", "number"
        columns = {"model": "a", "rival": "b", "score": "outcome", "cluster": cluster, "human": "ratings[1]"}
        columns |= {name: name for name in ("benchmark", "votes", "traits", "facts", "row")}
        if sum(role.startswith("human") for role in self.request.columns) > 1:
            columns["ratings"] = "ratings"
        if self.request.each_vote:
            place = "row_number() over (partition by benchmark, a, b, question order by file, row)"
            columns["item"] = f"to_json([a, b, question, ({place})::varchar])"
        self.scores.add(where, rows, columns, in_place=not self.request.each_vote)

    def _cautions(self) -> Iterator[Notice]:
        def were(reason: str) -> str:
            return count(self._left_out[reason], "vote is", "votes are")

        if self._left_out["blank"]:
            yield Notice("blank_votes", f"{were('blank')} left out for a blank outcome, which is not taken for a tie.")
        if self._left_out["itself"]:
            yield Notice("self_votes", f"{were('itself')} left out for having the same model on both sides.")
        if self._left_out["uncounted"]:
            flags = quoted(COUNTED_IF, last="or")
            yield Notice(
                "uncounted_votes", f"{were('uncounted')} left out, as on Arena's board, where {flags} is false."
            )
        if self._left_out["no_trait"]:
            traits = listing(self.request.traits, last="or")
            yield Notice("blank_controls", f"{were('no_trait')} blank in {traits}. There the sides count as equal.")
