"""The formats that files on disk can have, each named under the entry point `leaderboard_auditor.formats`.

Every format has `recognises(file, keys)`. The public way to give its scores is `read(file)`, as `docs/sources.md`
describes. Those here need several files together, so they have `find_runs(files, request)` instead. They also have a
`PRECEDENCE`, since a harness's files may quote a benchmark's fields: of two that claim a file, the higher reads it.

Two more are optional. `companions(own, others)` picks the other files that the tool writes with its results, such as
logs and tables of totals. They are not warned of, and `find_runs` gets them as a third argument. `FILE_NAME` is the
pattern of the names of its results: beside recognised files, an empty one of that name is a fault, and no stranger.
"""
