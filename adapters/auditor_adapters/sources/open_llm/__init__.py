"""What both Open LLM Leaderboards share: a table of models, and a repository of runs for each model."""

from dataclasses import replace
from functools import partial

from auditor_adapters.core.source import Plan, Request
from auditor_adapters.net.downloads import in_parallel
from auditor_adapters.runs.assembly import plan_of
from auditor_adapters.runs.run import FoundRuns
from auditor_adapters.runs.selection import choose_benchmarks
from auditor_adapters.sources.open_llm.attempts import choose_attempt, find_candidates
from auditor_adapters.sources.open_llm.layout import Leaderboard
from auditor_adapters.sources.open_llm.table import choose_rows
from auditor_adapters.support.errors import SourceError
from auditor_adapters.support.groups import grouped


def plan(board: Leaderboard, request: Request) -> Plan:
    benchmarks = choose_benchmarks(list(board.benchmarks), request, board.about.source)
    if not request.models and request.best is None:
        raise SourceError(f"{board.about.source} has thousands of models. Choose some with --best K or --models.")
    rows, notices = choose_rows(board, benchmarks, request)
    by_model = grouped(rows, lambda row: row.entry.model)
    searched = in_parallel(partial(find_candidates, board, benchmarks), by_model.values())
    missing = FoundRuns.joined([FoundRuns(notices=notices), *(lacking for _, lacking in searched)])
    candidates = [one for own, _ in searched for one in own]
    likeliest = list(dict.fromkeys(run.file for one in candidates for run in one.attempts[0]))

    def find() -> FoundRuns:
        return FoundRuns.joined([missing, *(choose_attempt(board, one) for one in candidates)])

    # The names were chosen against the whole table, so they hold whichever models are pulled with them.
    entries = [replace(row.entry, task=name) for row in rows for name in benchmarks]
    named = replace(request, models=(), benchmarks=(), remembered=[*request.remembered, *entries])
    return plan_of(likeliest, find, named, board.about, missing.notices)
