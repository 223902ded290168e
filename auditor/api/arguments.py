"""What several public functions take."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, Union

from auditor.options.read import AverageOptions, LabelOptions, SizeOptions, SourceOptions, VoteOptions
from auditor.options.values import PathLike

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd


class ArrowTable(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Target: TypeAlias = Union[PathLike, Sequence[PathLike], "pd.DataFrame", Mapping[Any, Any], ArrowTable]
# One side of a diff may also be bare scores.
Side: TypeAlias = Union[Target, Sequence[float | None], "pd.Series[Any]", "np.ndarray[Any, Any]"]
Progress: TypeAlias = Callable[[int, int], None] | None
READING = (LabelOptions, VoteOptions, AverageOptions, SourceOptions, SizeOptions)
