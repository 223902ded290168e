"""AlpacaEval 2's annotations on GitHub."""

import re

from auditor_adapters.core.provenance import Provenance
from auditor_adapters.core.source import Plan, Request, base_name
from auditor_adapters.formats.alpacaeval import JUDGE, NAME, Table, listed_run, read_table
from auditor_adapters.net.github import GitHubRepository
from auditor_adapters.runs.assembly import plan_known
from auditor_adapters.runs.run import FoundRuns
from auditor_adapters.support.errors import RateLimitError, SourceError
from auditor_adapters.support.names import listing

USAGE = NAME
SUMMARY = "AlpacaEval 2's annotations, from GitHub, by the raw win rate"
REPOSITORY = "tatsu-lab/alpaca_eval"
TABLES = "src/alpaca_eval/leaderboards/data_AlpacaEval_2"
# A model may have the annotations of other judges too.
ANNOTATIONS = re.compile(rf"{REPOSITORY}/results/([^/]+)/{JUDGE}/annotations\.json")


def plan(request: Request) -> Plan:
    if request.argument:
        raise SourceError(f"{NAME} takes nothing after its name. Choose among its models with --models.")
    repository, found = GitHubRepository(REPOSITORY), FoundRuns()
    files = {named[1]: file for file in repository.files("results") if (named := ANNOTATIONS.fullmatch(file.name))}
    table = _published(repository, found)
    found.runs += (listed_run(model, file, table, request) for model, file in files.items())
    if not request.models and (bare := [m for m in table if m not in files and not request.exclude.covers(m)]):
        found.warn("no_samples", f"Left out, since the board has their scores and no annotations: {listing(bare, 3)}.")
    return plan_known(found, request, Provenance(NAME, "AlpacaEval 2", f"{REPOSITORY} (data CC BY-NC 4.0)."))


def _published(repository: GitHubRepository, found: FoundRuns) -> Table:
    name = f"{JUDGE}_leaderboard.csv"
    cause = f"{REPOSITORY} has no {name}."
    try:
        for file in repository.files(TABLES):
            if base_name(file) == name:
                return read_table(file)
    except RateLimitError:
        raise
    except SourceError as error:
        cause = str(error)
    found.warn("unchecked_score", f"No published score was checked. {cause}")
    return {}
