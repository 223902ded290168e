"""A collection of Every Eval Ever's datastore on the Hub."""

import re
from dataclasses import replace

from auditor_adapters.core.provenance import Notice, Provenance
from auditor_adapters.core.source import Plan, Request, folder_name
from auditor_adapters.formats.eee import NAME, SAMPLES, find_runs, stem_of
from auditor_adapters.net.hub import Repository
from auditor_adapters.runs.assembly import plan_of
from auditor_adapters.support.errors import SourceError
from auditor_adapters.support.names import choose

USAGE = "eee:COLLECTION"
SUMMARY = "Every Eval Ever, such as eee:gpqa-diamond"
DATASTORE = "evaleval/EEE_datastore"


def plan(request: Request) -> Plan:
    if not re.fullmatch(r"\w[\w.+-]*", request.argument):
        raise SourceError(f"Name a collection, such as eee:gpqa-diamond. They are the folders in {DATASTORE}/data.")
    # flat/ holds second copies of the same files, so only data/ is listed.
    folder = f"data/{request.argument}"
    listed = Repository(DATASTORE).files(folder)
    models = {file: folder_name(file).partition(f"{folder}/")[2] for file in listed}
    known = sorted(set(models.values()))
    chosen = set(choose(known, request.models, "model", f"eee:{request.argument}"))
    chosen -= request.exclude.among(known, "model")
    files = [file for file in listed if models[file] in chosen and file.name.endswith((".json", SAMPLES))]
    logged = {stem_of(file) for file in files if file.name.endswith(SAMPLES)}
    if not logged:
        raise SourceError(f"eee:{request.argument} has only aggregate results for these models, and no item scores.")
    unlogged = sorted({models[file] for file in files} - {models[file] for file in files if stem_of(file) in logged})
    notices = tuple(Notice("no_samples", f"{model} has only aggregate results, and is left out.") for model in unlogged)
    files = [file for file in files if stem_of(file) in logged]
    about = Provenance(NAME, f"Every Eval Ever: {request.argument}", f"{DATASTORE} (MIT).", notices=notices)
    return plan_of(files, lambda: find_runs(files, request), replace(request, models=()), about, notices)
