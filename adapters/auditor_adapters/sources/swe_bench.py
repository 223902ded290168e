"""SWE-bench's submissions on GitHub."""

import re
from collections.abc import Sequence
from dataclasses import replace

from auditor_adapters.core.provenance import Provenance
from auditor_adapters.core.source import File, Plan, Request, base_name
from auditor_adapters.formats.swe_bench.outcomes import DATA_SETS
from auditor_adapters.formats.swe_bench.submissions import DETAILS, NAME, from_listing
from auditor_adapters.net.github import GitHubRepository
from auditor_adapters.runs.assembly import plan_known
from auditor_adapters.runs.run import FoundRuns
from auditor_adapters.runs.selection import choose_benchmarks
from auditor_adapters.support.errors import RateLimitError, SourceError, UnavailableError
from auditor_adapters.support.names import choose

USAGE = NAME
SUMMARY = "SWE-bench's submissions, from GitHub; Verified unless --benchmark names another split"
REPOSITORY = "SWE-bench/experiments"
# The runs of mini-SWE-agent, which are what the site shows as bash-only.
BASH_ONLY = re.compile(r"/verified/\d+_mini-v\d")


def plan(request: Request) -> Plan:
    repository = GitHubRepository(REPOSITORY)
    wanted = choose(DATA_SETS, request.benchmarks or [request.argument or "verified"], "benchmark", NAME)
    request = replace(request, benchmarks=())
    splits = choose_benchmarks(wanted, request, NAME)
    found = FoundRuns.joined([from_listing(split, _listing(repository, split), request) for split in splits])
    about = Provenance(NAME, "SWE-bench", f"{REPOSITORY}, and those who submitted to it.")
    return plan_known(found, request, about)


def _listing(repository: GitHubRepository, split: str) -> Sequence[File]:
    """The bash-only runs once had a folder of their own, and now stand among Verified's."""
    if split != "bash-only":
        return repository.files(f"evaluation/{split}")
    try:
        own = repository.files("evaluation/bash-only")
    except (RateLimitError, UnavailableError):
        raise
    except SourceError:
        own = []
    if any(file.name.endswith(".json") for file in own):
        return own
    verified = repository.files("evaluation/verified")
    detailed = tuple(file.name.removesuffix(DETAILS) for file in verified if base_name(file) == DETAILS)
    return [f for f in verified if BASH_ONLY.search(f.name)] or [f for f in verified if f.name.startswith(detailed)]
