"""SQL that turns cells, as people type them, into ids and scores."""

SPACES = " \t\N{NO-BREAK SPACE}"
NUMBERS = ("BOOLEAN", "DOUBLE", "FLOAT", "DECIMAL", "TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT")


def is_number(kind: str) -> bool:
    return kind.removeprefix("U").partition("(")[0] in NUMBERS and not kind.endswith("]")


def as_text(cell: str, kind: str) -> str:
    """The cell as an id, or null if it is blank. A whole number is the same id in any numeric type."""
    if kind in ("DOUBLE", "FLOAT"):
        return rf"regexp_replace({cell}::varchar, '\.0$', '')"
    text = f"{cell}::varchar"
    if is_number(kind):
        return text
    # Trimming decodes every character, which takes longer than reading the file. Few cells need it.
    padded = " or ".join(f"{end}({text}, '{space}')" for end in ("prefix", "suffix") for space in SPACES)
    return f"case when {text} = '' or {padded} then nullif(trim({text}, '{SPACES}'), '') else {text} end"


def as_score(cell: str, kind: str, *, decimal_comma: bool) -> str:
    """The cell as a score: null if it is blank, and NaN if it is no number."""
    if is_number(kind):
        return f"{cell}::double"
    text = f"lower(trim({cell}::varchar))"
    number = f"replace({text}, '\N{MINUS SIGN}', '-')"
    if decimal_comma:
        number = f"replace({number}, ',', '.')"
    return f"""coalesce(try_cast({cell}::varchar as double), case
        when {cell} is null or {text} = '' then null
        when {text} = 'true' then 1
        when {text} = 'false' then 0
        when suffix({text}, '%') then coalesce(try_cast(trim({number}[:-2]) || 'e-2' as double), 'nan')
        else coalesce(try_cast({number} as double), 'nan') end)"""
