"""The tables that a Python program holds, each as a pandas DataFrame: a dict of arrays, Arrow data and a Dataset."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

from auditor_adapters.core.provenance import Notice
from auditor_adapters.core.source import Request
from auditor_adapters.support.errors import SourceError
from auditor_adapters.support.names import listing, plain, quoted
from auditor_adapters.table import headers
from auditor_adapters.table.advice import NO_AVERAGES
from auditor_adapters.table.published.figures import leading_figure

if TYPE_CHECKING:
    import pandas as pd

NAMES = ("the DataFrame", "the dict", "the Arrow table", "the Dataset", "the Series", "the array")
FRAME, DICT, ARROW, DATASET, SERIES, ARRAY = NAMES
# NumPy's truth values are no numbers to Python.
NUMPY_BOOL = ("bool", "bool_")


class HeldTable(NamedTuple):
    """With `has_ids` the index is known to be the items': a dict's keys are the models, so the ids inside are."""

    frame: "pd.DataFrame"
    notices: tuple[Notice, ...] = ()
    has_ids: bool = False


def name_in_memory(target: object) -> str | None:
    """What messages call a table in memory. None for anything else. No library is imported to tell."""
    if isinstance(target, Mapping):
        return DICT
    if hasattr(type(target), "reset_index"):
        return FRAME if hasattr(type(target), "columns") else SERIES
    if hasattr(type(target), "features") and hasattr(type(target), "to_pandas"):
        return DATASET
    if _is_array(target):
        return ARRAY
    return ARROW if hasattr(type(target), "__arrow_c_stream__") else None


def _is_array(target: object) -> bool:
    """A list is one only if it holds numbers, since it may as well hold paths."""
    if isinstance(target, list | tuple):
        return bool(target) and all(c is None or isinstance(c, Real) or type(c).__name__ in NUMPY_BOOL for c in target)
    is_arrow_column = hasattr(type(target), "to_pylist") and hasattr(type(target), "type")
    return is_arrow_column or len(getattr(target, "shape", ())) == 1


def score_vector(target: Any) -> "pd.Series[Any] | None":
    """One model's scores, if that is all that the target holds: an array, a Series, or a table of one column."""
    kind = name_in_memory(target)
    if kind in (SERIES, ARRAY):
        return _column("", target).rename(getattr(target, "name", None))
    if kind == FRAME and target.shape[1] == 1:
        return _column("", target.iloc[:, 0]).rename(target.columns[0])
    if kind == DICT and len(target) == 1:
        [(name, values)] = target.items()
        return _column(name, values).rename(name)
    return None


def one_model_table(vector: "pd.Series[Any]", request: Request) -> tuple[HeldTable, Request]:
    """Its index gives the items. A name such as 'loss' is kept, since it bears on the direction. Others name models."""
    import pandas as pd

    roles = {name for role in headers.USUAL_NAMES if role != "score" for name in headers.usual_names(role)}
    name = str(vector.name or "").strip()
    is_measure = headers.has_word(name, headers.METRICS, headers.LOWER_IS_BETTER) or "score" in request.columns
    name = name if name and is_measure and name not in vector.index.names else "score"
    frame = pd.DataFrame({name: vector.array}, index=vector.index)
    if request.match == "row":
        frame = frame.reset_index(drop=True)
    elif "item" not in request.columns and roles.isdisjoint(plain(str(own)) for own in frame.index.names):
        frame = frame.set_axis(_joined(frame.index) if frame.index.nlevels > 1 else frame.index)
        frame = frame.rename_axis(index="item")
    return HeldTable(frame), replace(request, columns={"score": name, **request.columns})


def vector_pairing(sides: Mapping[str, Any], request: Request) -> tuple[Notice, ...]:
    """Where the sides of a diff are bare scores, they are held to the rules for the entries of a dict."""
    vectors = {side: vector for side, target in sides.items() if (vector := score_vector(target)) is not None}
    if request.match or not vectors:
        return ()
    unnamed = [side for side, vector in vectors.items() if _counts_rows(vector.index)]
    if len(unnamed) == len(sides):
        if len({len(vector) for vector in vectors.values()}) > 1:
            sizes = listing(f"{side} has {len(vector):,}" for side, vector in vectors.items())
            raise SourceError(
                f"Scores with no item ids are paired by their places, but {sizes}. Put NaN where a score is missing, "
                "or give each side a Series with the ids in its index."
            )
        said = "With no item ids, the scores are paired by their places. Both sides must list the items in one order."
        return (Notice("rows_as_items", f"{said} If they do, --match row ends this warning."),)
    # pandas' own numbers are ids beside another index, which may be a shuffled copy of them. An array has none.
    for side in unnamed:
        if len(vectors) < len(sides) or not _has_index(sides[side]):
            raise SourceError(
                f"{side} has no item ids. If both sides list the same items in one order, add --match row. "
                "Otherwise give it as a Series with the ids in its index."
            )
    first, *others = (vector.index for vector in vectors.values())
    said = "The sides' ids differ, or are in another order. Scores are paired by their ids, and not by their places."
    return tuple(Notice("paired_by_index", said) for index in others if not index.equals(first))


def _has_index(target: Any) -> bool:
    return name_in_memory(next(iter(target.values())) if isinstance(target, Mapping) else target) in (SERIES, FRAME)


def held_table(target: Any, name: str, request: Request) -> HeldTable:
    """Where a table has only a column for each model, its index becomes the column of items."""
    if name == DICT and request.sizes and all(isinstance(score, Real | str | None) for score in target.values()):
        scores = list(target.values())
        if any(isinstance(score, str) for score in scores):
            scores = list(map(str, scores))
        table = _of_dict({"model": list(map(str, target)), "score": scores}, by_place=True)
    elif name == DICT:
        table = _of_dict(target, by_place=request.match == "row")
    else:
        table = HeldTable(target if name == FRAME else _of_dataset(target) if name == DATASET else _of_arrow(target))
    if (
        request.match
        or request.sizes
        or not (models := _only_models(table.frame, request.columns, has_ids=table.has_ids))
    ):
        return table
    models = [name for name in models if name not in request.references and plain(name) not in headers.ANSWER_KEYS]
    message = (
        f"With no item column, each row is read as one item, and these as models: {quoted(models)}. All must "
        "list the items in one order. If they do, --match row ends this warning."
    )
    notices = table.notices if table.has_ids else (Notice("rows_as_items", message),)
    return HeldTable(table.frame.rename_axis(index="item"), notices)


def _of_arrow(target: object) -> "pd.DataFrame":
    import pyarrow as pa

    try:
        # As floats, long ids beside a null would lose their last digits.
        frame: pd.DataFrame = pa.table(target).to_pandas(integer_object_nulls=True)
    except (pa.ArrowException, TypeError, ValueError) as error:
        raise SourceError(f"The {type(target).__name__} is no table with named columns: {error}") from error
    return frame


def _of_dataset(dataset: Any) -> "pd.DataFrame":
    frame: pd.DataFrame = dataset.to_pandas()
    for column, feature in (dataset.features or {}).items():
        # A class is stored as its place in a list, in which 'correct' may well be 0.
        if hasattr(feature, "int2str"):
            frame[column] = frame[column].map(dict(enumerate(feature.names)))
    return frame


def _of_dict(given: Mapping[Any, Any], *, by_place: bool) -> HeldTable:
    """Arrays are paired by their places, and Series and dicts by their ids."""
    import pandas as pd

    columns = {name: _column(name, values) for name, values in given.items()}
    if not columns:
        return HeldTable(pd.DataFrame())
    if by_place or all(_counts_rows(column.index) for column in columns.values()):
        short, long = (pick(columns, key=lambda name: len(columns[name])) for pick in (min, max))
        if len(columns[short]) < len(columns[long]):
            raise SourceError(
                f"The dict's arrays are paired by their places, but {short!r} has {len(columns[short]):,} values and "
                f"{long!r} has {len(columns[long]):,}. Put NaN where a score is missing, or give each model a dict "
                "from item ids to scores."
            )
        return HeldTable(pd.DataFrame({name: column.reset_index(drop=True) for name, column in columns.items()}))
    (first, index), *others = ((name, column.index) for name, column in columns.items())
    if not (unlike := [name for name, own in others if not own.equals(index)]):
        return HeldTable(pd.DataFrame(columns), has_ids=True)
    otherwise = "If all list the same items in one order, add --match row."
    for name, column in columns.items():
        if not isinstance(given[name], Mapping | pd.Series):
            raise SourceError(f"In the dict, {name!r} has no item ids, though others have. {otherwise}")
        if not column.index.is_unique or column.index.nlevels != index.nlevels:
            raise SourceError(f"In the dict, the ids of {name!r} cannot be paired with the others'. {otherwise}")
    frame = pd.concat(columns, axis=1, sort=False)
    if len(frame) == sum(map(len, columns.values())):
        raise SourceError(f"In the dict, no two entries share an item id. {otherwise}")
    message = (
        f"The ids of {first!r} and {unlike[0]!r} differ, or are in another order. Scores are paired by their ids, "
        "and not by their places."
    )
    return HeldTable(frame, (Notice("paired_by_index", message),), has_ids=True)


def _column(name: object, values: Any) -> "pd.Series[Any]":
    import pandas as pd

    if isinstance(values, Mapping):
        values = pd.Series(list(values.values()), index=pd.Index(list(values)))
    if isinstance(values, pd.Series):
        # The parts of an id are joined as those of several columns are. Named ones may have roles of their own.
        if values.index.nlevels > 1 and not any(values.index.names):
            return values.set_axis(_joined(values.index))
        return values
    if name_in_memory(values) == DATASET or len(getattr(values, "shape", ())) > 1:
        raise SourceError(
            f"In the dict, {name!r} is a whole table. Give one table, or one row of scores for each model."
        )
    # tolist gives None for what is masked.
    listing = next((way for way in ("to_pylist", "to_list", "tolist") if hasattr(values, way)), None)
    cells = getattr(values, listing)() if listing else values
    if isinstance(cells, str | bytes) or not isinstance(cells, Sequence):
        is_score = isinstance(cells, Real) or (isinstance(cells, str) and leading_figure(cells))
        hint = NO_AVERAGES if is_score else "Give a list, an array or a Series."
        raise SourceError(f"In the dict, {name!r} is of type {type(values).__name__}, not a column. {hint}")
    return pd.Series(list(cells))


def _joined(index: "pd.Index[Any]") -> list[str]:
    return ["/".join(map(str, parts)) for parts in index]


def _counts_rows(index: "pd.Index[Any]") -> bool:
    """Whether it is the index that pandas gives to what has none."""
    import pandas as pd

    return isinstance(index, pd.RangeIndex) and index.name is None and (index.start, index.step) == (0, 1)


def _only_models(frame: "pd.DataFrame", named: Mapping[str, str], *, has_ids: bool) -> list[str]:
    """The columns, if nothing but a cluster stands beside the models. Otherwise the reader asks what is what."""
    index, header = frame.index, [str(name).strip() for name in frame.columns]
    if named.keys() - {"cluster"} or frame.columns.nlevels > 1 or index.nlevels > 1 or not index.is_unique:
        return []
    taken = {name for role in headers.USUAL_NAMES if role != "cluster" for name in headers.usual_names(role)}
    if not taken.isdisjoint(plain(str(name)) for name in (*header, index.name)):
        return []
    clusters = {plain(named["cluster"])} if "cluster" in named else headers.usual_names("cluster")
    models = {i: name for i, name in enumerate(header) if plain(name) not in clusters}
    names = list(models.values())
    if len(names) < 2 or headers.are_measures(names, one_of_many=False):
        return []
    if has_ids:
        return names
    # Names in the index may be models, with a column for each item or benchmark.
    rows_are_items = index.name is None and (index.dtype.kind in "iu" or headers.numbered(list(map(str, index))))
    if not rows_are_items or headers.numbered(names):
        return []
    return names if all(_holds_scores(frame.iloc[:, i].dropna()) for i in models) else []


def _holds_scores(column: "pd.Series[Any]") -> bool:
    """Numbers, other than whole ones that never repeat, as ids are."""
    import numpy as np

    if column.dtype.kind not in "biuf" and not all(isinstance(cell, Real | np.bool_) for cell in column.head(1000)):
        return False
    return not (
        len(column) > 2 and column.is_unique and all(isinstance(c, Real) and c % 1 == 0 for c in column.tolist())
    )
