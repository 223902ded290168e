"""MathArena's competitions on the Hub."""

from auditor_adapters.core.provenance import Provenance
from auditor_adapters.core.source import Plan, Request
from auditor_adapters.formats.matharena import NAME, find_runs
from auditor_adapters.net.hub import Repository
from auditor_adapters.runs.assembly import plan_of
from auditor_adapters.support.errors import SourceError

USAGE = "matharena:COMPETITION"
SUMMARY = "A MathArena competition, such as matharena:aime_2026"


def plan(request: Request) -> Plan:
    if not (competition := request.argument.removesuffix("_outputs")):
        raise SourceError("Name a competition, such as matharena:aime_2026.")
    repository = Repository(f"MathArena/{competition}_outputs")
    files = repository.tables("data/")
    about = Provenance(NAME, "MathArena", f"{repository.name} (CC BY-NC-SA 4.0).")
    return plan_of(files, lambda: find_runs(files, request, competition), request, about)
