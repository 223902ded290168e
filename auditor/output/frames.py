"""The warnings of a DataFrame, which has no place to show them."""

import warnings
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from auditor.errors import AuditorWarning
from auditor.output.page import printable
from auditor_adapters.core.provenance import Notice

if TYPE_CHECKING:
    import pandas as pd

# Past this module, the function that makes the frame, and the public one that is around it.
CALLER = 4


def with_warnings(
    table: "pd.DataFrame", notices: Sequence[Notice], spell: Callable[[str], str] = str
) -> "pd.DataFrame":
    """Raise each as a Python warning, and keep all in `attrs` as JSON has them."""
    table.attrs["warnings"] = [notice.to_dict() for notice in notices]
    for notice in notices:
        warnings.warn(printable(spell(notice.message)), AuditorWarning, stacklevel=CALLER)
    return table


def top_only(top: int, models: int) -> list[Notice]:
    """For the rows of a result that shows the `top` of so many models."""
    message = f"These rows have only the top {top:,} of {models:,} models. For all of them, give --top 0."
    return [Notice("top_only", message)] if 0 < top < models else []
