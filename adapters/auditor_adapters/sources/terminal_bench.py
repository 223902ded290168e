"""The submissions to Terminal-Bench's leaderboard, on the Hub."""

import re

from auditor_adapters.core.provenance import Provenance
from auditor_adapters.core.source import Plan, Request
from auditor_adapters.formats.harbor import LOGS, find_runs
from auditor_adapters.formats.harbor.jobs import RESULT
from auditor_adapters.net.hub import Repository
from auditor_adapters.runs.assembly import plan_known
from auditor_adapters.support.errors import SourceError

USAGE = "terminal-bench"
SUMMARY = "Terminal-Bench 2.0's submissions, from the Hub"
REPOSITORY = "harborframework/terminal-bench-2-leaderboard"


def plan(request: Request) -> Plan:
    if not re.fullmatch(r"\d+\.\d+", version := request.argument or "2.0"):
        raise SourceError(f"{version!r} is no version of Terminal-Bench. Pull terminal-bench, or terminal-bench:2.0.")
    repository, folder = Repository(REPOSITORY), f"submissions/terminal-bench/{version}"
    listed = {file: file.path.removeprefix(f"{folder}/").split("/") for file in repository.files(folder)}
    # Nearly all of the data set is the agents' logs, which may hold files of the same name.
    results = [f for f, path in listed.items() if path[2:] and path[-1] == RESULT and LOGS.isdisjoint(path[2:])]
    found = find_runs(results, request)
    for name in sorted({path[0] for path in listed.values() if path[1:]} - {run.model for run in found.runs}):
        if not request.models and not request.exclude.covers(name):
            found.lacks(name, "unavailable", f"{name} is left out. Its folder has no job with a {RESULT}.")
    about = Provenance(USAGE, f"Terminal-Bench {version}", f"{REPOSITORY} (Apache-2.0), and those who submitted to it.")
    return plan_known(found, request, about)
