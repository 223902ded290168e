"""The archive of the Berkeley Function Calling Leaderboard's score files, on GitHub."""

from dataclasses import replace
from functools import partial

from auditor_adapters.core.provenance import Provenance
from auditor_adapters.core.source import Plan, Request, base_name
from auditor_adapters.formats.bfcl import DATE, NAME, find_runs
from auditor_adapters.formats.bfcl.files import FILE_NAME, FORMAT_SENSITIVITY, model_folder
from auditor_adapters.formats.bfcl.overall import COUNTED, TABLE
from auditor_adapters.net.github import GitHubRepository
from auditor_adapters.runs.assembly import plan_of
from auditor_adapters.support.errors import SourceError
from auditor_adapters.support.names import choose, suggest

USAGE = NAME
SUMMARY = "The Berkeley Function Calling Leaderboard, from GitHub; the newest archive, or bfcl:DATE"
REPOSITORY = "HuanzhiMao/BFCL-Result"


def plan(request: Request) -> Plan:
    repository = GitHubRepository(REPOSITORY)
    dates = list(filter(DATE.fullmatch, repository.folders()))
    if (date := request.argument or max(dates, default="")) not in dates:
        raise SourceError(f"{REPOSITORY} has no archive of the date {date!r}. {suggest(date, dates)}")
    listed = repository.files(f"{date}/score")
    scored = (file for file in listed if FILE_NAME.fullmatch(base_name(file)) and FORMAT_SENSITIVITY not in file.name)
    models = {file: model_folder(file)[-1] for file in scored}
    known = sorted(set(models.values()))
    chosen = set(choose(known, request.models, "model", NAME)) - request.exclude.among(known, "model")
    files = [file for file, model in models.items() if model in chosen]
    tables = [file for file in listed if base_name(file) == TABLE]
    about = Provenance(NAME, f"BFCL ({date})", f"{REPOSITORY}; BFCL puts its statistics under Apache-2.0.")

    # An archive of a few categories is no whole board. A choice of models must not change which it is.
    named = {found[2] for file in models if (found := FILE_NAME.fullmatch(base_name(file)))}
    find = partial(find_runs, files, request, tables, whole=named >= set(COUNTED))
    return plan_of([*files, *tables], find, replace(request, models=()), about)
