"""LiveBench's published judgments on the Hub."""

from auditor_adapters.core.provenance import Notice, Provenance
from auditor_adapters.core.source import Plan, Request
from auditor_adapters.formats.livebench import NAME, find_runs
from auditor_adapters.net.hub import Repository
from auditor_adapters.runs.assembly import plan_of

USAGE = NAME
SUMMARY = "LiveBench's published judgments (three of its six categories)"
REPOSITORY = "livebench/model_judgment"


def plan(request: Request) -> Plan:
    files = Repository(REPOSITORY, request.argument or "main").tables("data/leaderboard")
    message = (
        "These judgments mix LiveBench's releases and may lack categories, so this is not the site's ranking. "
        "To rank on the same questions, use --models with --missing common."
    )
    about = Provenance(
        NAME, "LiveBench", f"{REPOSITORY} (no licence stated).", notices=(Notice("not_the_site", message),)
    )
    return plan_of(files, lambda: find_runs(files, request), request, about)
