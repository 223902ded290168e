"""The formats that files on disk can have, each named under the entry point `leaderboard_auditor.formats`.

Every format has `recognises(file, keys)`. The public way to give its scores is `read(file)`, as `docs/sources.md`
describes. Those here need several files together, so they have `find_runs(files, request)` instead. They also have a
`PRECEDENCE`, since a harness's files may quote a benchmark's fields: of two that claim a file, the higher reads it.
"""
