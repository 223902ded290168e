"""Programs that pull one snapshot after another. They are forked from a process that has done the imports."""

import multiprocessing
import os
from pathlib import Path

import auditor

PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["auditor.workflows.store.pull", "auditor.workflows.watch.history"])


def pull_each(name, sizes, db, pulling):
    """Every score of a pull is the same number, and it has that many items: a snapshot shows whether it is whole."""
    path = Path(f"{sizes[0]}.csv")
    for size in sizes:
        path.write_text("model,item,score\n" + "".join(f"m{m},{i},{size}\n" for m in range(20) for i in range(size)))
        pulling.send(size)
        auditor.pull(path, name, db=db)
        auditor.history(name, db=db)


def start(name, first, count):
    """The process, and a pipe on which it announces each pull."""
    heard, told = PROCESSES.Pipe(duplex=False)
    arguments = name, range(first, first + count), os.environ["AUDITOR_DB"], told
    puller = PROCESSES.Process(target=pull_each, args=arguments, daemon=True)
    with told:
        puller.start()
    return puller, heard
