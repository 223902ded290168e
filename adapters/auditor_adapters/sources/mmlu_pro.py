"""MMLU-Pro's official prediction files on GitHub."""

import re

from auditor_adapters.core.provenance import Provenance
from auditor_adapters.core.source import Plan, Request, base_name
from auditor_adapters.formats.mmlu_pro import NAME, PREFIX, find_runs
from auditor_adapters.net.github import GitHubRepository
from auditor_adapters.runs.assembly import plan_known

USAGE = NAME
SUMMARY = "MMLU-Pro's official prediction files, from GitHub"
REPOSITORY = "TIGER-AI-Lab/MMLU-Pro"


def plan(request: Request) -> Plan:
    listed = GitHubRepository(REPOSITORY).files("eval_results")
    archived = [file for file in listed if re.search(rf"/[^./][^/]*\.zip$|/{PREFIX}[^/]+\.json$", file.name)]
    found = find_runs(archived, request)
    for file in (file for file in listed if file not in archived and base_name(file).startswith(PREFIX)):
        model = re.split(r"_\d+-?shots?|\.[a-z]", base_name(file).removeprefix(PREFIX), flags=re.IGNORECASE)[0]
        if not request.models and not request.exclude.covers(model):
            found.lacks(model, "unavailable", f"{model} is left out. {file.name} is neither a .zip nor a .json file.")
    return plan_known(found, request, Provenance(NAME, "MMLU-Pro", f"{REPOSITORY} (Apache-2.0)."))
