"""A site's index, and what a board's page has beyond its report."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from auditor.analyses.audit.sentences import which_gaps
from auditor.analyses.provenance import opening
from auditor.output.badges import as_address, to_badge
from auditor.output.charts import Axis, Scale, Strip
from auditor.output.page import Bullets, Cell, Group, Heading, Lines, Page, Paragraph, Table, Title
from auditor.output.spans import Span, Text, figure
from auditor.workflows.report.blocks import answer_block, folded, note, shareable
from auditor.workflows.site.entries import Entry, Top
from auditor.workflows.site.names import INDEX
from auditor.workflows.watch.memory import News
from auditor.workflows.watch.results import History
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.names import count, listing

HEADER = ["Board", "Could be first", "Top gaps that are real", "Smallest gap it can detect", "Taken"]
# The index shows this many changes of a board, whose page has the rest.
MOST_CHANGES = 3
STALE = (
    "A board is [stale] if its last check failed, so its figures are those of an earlier day, and may be out of date."
)


def index(entries: Sequence[Entry], built_at: str) -> tuple[Title, Page]:
    tops = [entry.top for entry in entries if entry.top]
    rows = [_row(entry) for entry in entries]
    terms = note(
        "First place is [settled] if that model is shown to beat every other. The [top gaps] are those between "
        "neighbours among a board's first models. A gap is [real] if it is not luck and would very likely show again, "
        "[narrow] if it is unlikely to be luck but might not show again, and [too close to call] if it may be luck. "
        "That does not make two models equal, and distant ranks can still differ. Choose a board to compare any two."
    )
    credits = [f"{e.title}: {e.audit.source.credit}" for e in entries if e.audit and e.audit.source.credit]
    page: Page = [
        *([answer_block([*headline(tops), *_alerts(entries)])] if tops else []),
        Heading("The boards", level=2, unseen=True),
        Table(HEADER, "nllll", rows, "boards", data=[{"board": entry.name} for entry in entries]),
        terms,
        *([note(STALE)] if any(entry.stale for entry in entries) else []),
        *(Paragraph(line, "note") for top in tops for line in top.footnotes),
        *_picture(entries),
        *_claims_and_changes(entries),
        *([folded("Whose data these are", [Bullets(credits)])] if credits else []),
    ]
    return Title("Which ranks are real?", f"{count(len(entries), 'board')}, audited on {built_at[:10]}"), page


def summary(entries: Sequence[Entry]) -> Page:
    """The index for a terminal."""
    if not (listed := [(entry, entry.top) for entry in entries if entry.top]):
        return []
    rows: list[Sequence[Cell]] = [(e.name, top.first, top.real_share) for e, top in listed]
    table = Table(["board", "could be first", "real top gaps"], "lwr", rows)
    said = [*headline([top for _, top in listed]), *_caveats(entries)]
    return [Lines(said), table, Lines([x for _, t in listed for x in t.footnotes])]


def headline(tops: Sequence[Top]) -> list[str]:
    settled = sum(top.shown.standing.first_is_settled for top in tops)
    real, leads = sum(len(top.real) for top in tops), [lead for top in tops for lead in top.shown.standing.leads]
    if len(tops) == 1:
        first = "First place is settled." if settled else "First place is not settled."
    else:
        first = f"First place is settled on {f'{settled:,}' if settled else 'none'} of {len(tops):,} boards."
    which = " between neighbours" if all(top.shown.standing.neighbours for top in tops) else ""
    gaps = f"Of {count(len(leads), 'gap')}{which} at the top, {count(real, 'is', 'are')} real"
    if here := sum(lead.call == "real_here" for top in tops for lead in top.real):
        nouns = listing(sorted({str(t.shown.standing.noun) for t in tops if any(x.varies for x in t.real)}), last="or")
        gaps += f", {here:,} of them only on the {nouns} that were tested"
    if unknown := sum(top.unknown for top in tops):
        return [first, f"{gaps}. For {unknown:,} of the rest, the data cannot tell."]
    return [first, f"{gaps}."]


def _alerts(entries: Sequence[Entry]) -> list[str]:
    if not (refuted := sum(entry.refuted for entry in entries)):
        return _caveats(entries)
    where = listing([entry.title for entry in entries if entry.refuted], 3)
    return [f"{count(refuted, 'claim is', 'claims are')} refuted, on {where}.", *_caveats(entries)]


def _caveats(entries: Sequence[Entry]) -> list[str]:
    said = ((entry.title, [*entry.caveats, *_unread(entry)]) for entry in entries)
    return [f"Take care with {title}: {listing(own)}." for title, own in said if own]


def _unread(entry: Entry) -> list[str]:
    if entry.audit is None or not entry.audit.source.partial:
        return []
    return [f"{listing(entry.memory.unread, 3) or 'some models'} could not be read whole, and might rank first"]


def _row(entry: Entry) -> Sequence[Cell]:
    if entry.audit is None or (top := entry.top) is None:
        return [entry.name, _flag("could not be checked"), "", "", ""]
    flags = {"stale": entry.stale, "see its cautions": bool(opening(entry.audit.warnings).lines)}
    flags |= dict.fromkeys(entry.caveats, True)
    flags["partial"] = entry.audit.source.partial
    flags[f"{count(entry.refuted, 'claim')} refuted"] = bool(entry.refuted)
    which = [] if top.shown.standing.neighbours else [f"of the gaps {which_gaps(top.shown)}"]
    # Two boards from one source have one title.
    stored_as = f"{entry.name}: " if entry.audit.source.kind == "stored" and entry.name != entry.title else ""
    cells = [
        Span(figure("could_be_first", top.first), _small(top.about_first)),
        Span(figure("real_gaps", top.real_share), *map(_small, which + top.calls)),
        figure("mde", top.detects),
        figure("taken_at", _day(entry.taken_at)),
    ]
    marks = (part for words, holds in flags.items() if holds for part in (" ", _flag(words)))
    name = Span(_link(entry), *marks, _small(stored_as + top.size))
    # A phone has no room for the header, so each cell repeats its own.
    return [name, *(Span(Span(label, style="label"), cell) for label, cell in zip(HEADER[1:], cells, strict=True))]


def _picture(entries: Sequence[Entry]) -> Page:
    """Boards share an axis where their scores have the same unit."""
    drawn = [(e, e.top, mde) for e in entries if e.top and (mde := e.top.shown.benchmark.summary.mde)]
    page: Page = []
    for own in grouped(drawn, lambda row: row[1].shown.units.suffix or row[0].name).values():
        own = sorted(own, key=lambda row: row[2])
        behind = [[abs(top.shown.models[0].score - model.score) for model in top.shown.models] for _, top, _ in own]
        axis, units = Axis.around([0, own[-1][2], *map(max, behind)]), own[0][1].shown.units
        rows: list[Sequence[Cell]] = [
            (Span(_link(entry), _small(top.detects)), Strip(axis, bar=mde, zero=True, dots=dots))
            for (entry, top, mde), dots in zip(own, behind, strict=True)
        ]
        page.append(Table([f"Behind the first{units.suffix}", Scale(axis, units)], "nd", rows, "resolution"))
    said = note(
        "A [bar] is the smallest gap that a board can detect between a typical pair of its top models, so shorter is "
        "sharper. Each [dot] is one of those models. Two that lie within a bar's length are hard to tell apart."
    )
    return [Heading("How sharp is each board?", anchor="resolution"), said, *page] if page else []


def _claims_and_changes(entries: Sequence[Entry]) -> Page:
    claims: Page = []
    changes: Page = []
    for entry in entries:
        if entry.memory.decided:
            stale = Span(" ", _flag("stale")) if entry.stale else ""
            claims += [Paragraph(Span(Span(_link(entry), style="strong"), stale)), _claims(entry)]
    for entry in sorted((e for e in entries if e.memory.news), key=lambda e: e.memory.news[0]["at"], reverse=True):
        news = entry.memory.news[0]
        changes += [
            Paragraph(Span(Span(_link(entry), style="strong"), f", {_day(news['at'])}")),
            _news(news, MOST_CHANGES),
        ]
    statuses = Counter(status for entry in entries for status, _ in entry.memory.decided)
    counts = listing(f"{number:,} {status}" for status, number in sorted(statuses.items()))
    page: Page = []
    if claims:
        page += [Heading("Claims", anchor="claims"), note("Of the claims, {counts}.", counts=counts), *claims]
    if changes:
        page += [Heading("Latest changes", anchor="changes"), *changes]
    return page


def board_page(entry: Entry, title: Title, report: Page, history: History | None) -> tuple[Title, Page]:
    files, memory = entry.files, entry.memory
    stale = f"Stale: the last check of this board failed. This is its snapshot of {_day(entry.taken_at)}."
    own: Page = [Heading("Claims", anchor="claims"), _claims(entry)] if memory.decided else []
    if memory.news:
        own.append(Heading("Latest changes", anchor="changes"))
        own += (block for news in memory.news for block in (Heading(_day(news["at"]), level=5), _news(news)))
    if history and len(history.snapshots) > 1:
        # A snapshot's location may be a folder, or an address with a token.
        newest_first = tuple(replace(snapshot, location="") for snapshot in reversed(history.snapshots))
        tables: Page = [block for block in replace(history, snapshots=newest_first).page() if isinstance(block, Table)]
        own += [Heading("History", anchor="history"), *tables]
    data = {"the audit as JSON": files.json, "its pairs as CSV": files.pairs, "every model as CSV": files.models}
    links = [Span(words, style="file", key=file) for words, file in data.items()]
    picture = Span(entry.top.verdict if entry.top else "", style="image", key=as_address(badge(entry)))
    own += [
        Heading("Data and badge", anchor="data"),
        Paragraph(Span("Download ", links[0], ", ", links[1], " or ", links[2], ".")),
        Paragraph(Span(picture, style="file", key=files.badge)),
        note("To show this badge elsewhere, paste this Markdown. On a published site it has the whole address."),
        Paragraph(f"[![Which ranks are real?]({files.badge})]({files.page})", "command", "badge"),
    ]
    # These go after the audit, and before the small print about it.
    end = max((i + 1 for i, block in enumerate(report) if isinstance(block, Group) and block.style == "section"))
    page = [*report[:end], *own, *report[end:]]
    if entry.stale:
        page.insert(0, Paragraph(stale, "caution", "stale"))
    parts = [Span(b.text, style="link", key=b.anchor) for b in own if isinstance(b, Heading) and b.anchor]
    return replace(title, name=entry.title, around=[Span("All boards", style="file", key=INDEX), *parts]), page


def badge(entry: Entry) -> bytes:
    if (top := entry.top) is None:
        return to_badge(entry.name, "could not be checked", current=False)
    said = top.verdict + "".join(f" ({words})" for words in entry.caveats)
    if entry.audit is not None and entry.audit.source.partial:
        said += " (partial)"
    if entry.stale:
        said += " (stale)"
    return to_badge(", ".join(filter(None, (entry.title, top.part))), said, current=not entry.stale)


def _claims(entry: Entry) -> Bullets:
    return Bullets([shareable(sentence) for _, sentence in entry.memory.decided])


def _news(news: News, most: int | None = None) -> Bullets:
    lines = [shareable(message) for message in news["messages"][:most]]
    if rest := news["changes"] - len(lines):
        lines.append(f"And {count(rest, 'more change')}.")
    return Bullets(lines)


def _link(entry: Entry) -> Text:
    return Span(entry.title, style="file", key=entry.files.page) if entry.audit else entry.title


def _flag(words: str) -> Span:
    return Span(words, style="verdict", key="narrow")


def _small(words: str) -> Span:
    return Span(words, style="small")


def _day(moment: str | None) -> str:
    return (moment or "not recorded").partition("T")[0]
