"""Classify a column of a Spark DataFrame."""

from collections.abc import Iterable, Iterator

import pandas as pd
from pyspark import Broadcast, TaskContext
from pyspark.sql import Column, DataFrame
from pyspark.sql.functions import array, array_intersect, col, concat_ws, lit, size
from pyspark.sql.pandas.functions import pandas_udf
from pyspark.sql.types import ArrayType, BinaryType, DataType, DoubleType, StringType, StructField, StructType

from . import _arguments
from ._arguments import TIME_LIMIT, StrPath
from ._library import Library

__all__ = ["classify"]

_NUMBERS = ("distance", "threshold", "confidence")
_FIELDS = ("domain", "nearest", *_NUMBERS, "error")
_TYPES: dict[str, DataType] = {"domains": ArrayType(StringType()), **dict.fromkeys(_NUMBERS, DoubleType())}


def classify(
    frame: DataFrame,
    library: Library | StrPath | None = None,
    column: str | Iterable[str] = "text",
    *,
    prefix: str = "",
    precision: float | None = None,
    only: str | Iterable[str] | None = None,
    time_limit: int = TIME_LIMIT,
    no_ocr: bool = False,
) -> DataFrame:
    """Add `domain`, `nearest`, `distance`, `threshold`, `confidence` and `error`, each after `prefix`.

    `column` holds texts, or as binary the content of files such as PDFs. Several columns of text are joined. A document
    that can't be read gets an `error`, a file that is only partly read a `warning`, and a null gets nulls. `library`
    may be a file on the driver, and is by default the starter library. One with several labels adds `domains`.
    `precision` and `only` are the program's flags.
    """
    columns = _arguments.to_name_list(column)
    kinds = [field.dataType for field in frame.select(*columns).schema]
    is_binary = kinds == [BinaryType()]
    for name, kind in zip(columns, kinds, strict=True):
        if not (is_binary or isinstance(kind, StringType)):
            raise TypeError(f"the column {name!r} is {kind.simpleString()}, not string or binary")
    if not isinstance(library, Library):
        library = Library.starter() if library is None else Library.open(library)
    if precision is not None:
        library = library.with_precision(precision)
    fields = [*_FIELDS, "domains"] if library.has_several_labels else list(_FIELDS)
    fields += ["warning"] if is_binary else []
    # Spark ignores the letter case of names.
    added = [prefix + name for name in fields]
    if conflicts := [name for name in frame.columns if name.lower() in map(str.lower, added)]:
        raise ValueError(f"the DataFrame already has the columns {conflicts}: pass a prefix for the new ones")
    broadcast = frame.sparkSession.sparkContext.broadcast(library)
    time_limit = _arguments.require_positive("time_limit", time_limit)

    def verdicts(batches: Iterator[pd.Series]) -> Iterator[pd.DataFrame]:
        return (
            _classify_batch(broadcast, batch, fields, (time_limit, no_ocr) if is_binary else None) for batch in batches
        )

    schema = StructType([StructField(name, _TYPES.get(name, StringType())) for name in fields])
    content = col(columns[0]) if len(columns) == 1 else concat_ws("\n", *columns)
    # As bytes, texts are not decoded and encoded again, and one that is not UTF-8 fails no task.
    classify_udf = pandas_udf(verdicts, schema)  # type: ignore[call-overload]
    # Otherwise Spark would copy the call into the filter, and classify each row twice.
    verdict = (classify_udf.asNondeterministic() if only else classify_udf)(content.cast("binary"))
    if only:
        temporary = f"{prefix}textral_verdict"
        frame = frame.withColumn(temporary, verdict)
        verdict = col(f"`{temporary.replace('`', '``')}`")
        frame = frame.where(_build_filter(verdict, library, _arguments.to_name_list(only)))
    classified = frame.select("*", *(verdict[name].alias(new) for name, new in zip(fields, added, strict=True)))
    return classified.drop(temporary) if only else classified


def _build_filter(verdict: Column, library: Library, only: list[str]) -> Column:
    has_failed = verdict["error"].isNotNull()
    special = {"_none": verdict["domain"].isNull() & ~has_failed, "_unreadable": has_failed}
    names = array(*(lit(library._model.domain_named(name)) for name in only if name.lower() not in special))
    matches = verdict["domains"] if library.has_several_labels else array(verdict["domain"])
    is_kept = size(array_intersect(matches, names.cast("array<string>"))) > 0
    for name in special.keys() & set(map(str.lower, only)):
        is_kept |= special[name]
    return is_kept


def _classify_batch(
    broadcast: Broadcast[Library], batch: pd.Series, fields: list[str], input_options: tuple[int, bool] | None
) -> pd.DataFrame:
    # Spark already runs one task per core.
    task = TaskContext.get()
    _arguments.set_threads(task.cpus() if task else None)
    parser_options = None if input_options is None else _arguments.create_parser_options(*input_options)
    verdicts = broadcast.value._classify(_arguments.iter_contents(batch.tolist()), parser_options, None)
    columns = {name: [getattr(verdict, name) for verdict in verdicts] for name in fields}
    return pd.DataFrame(
        {name: pd.Series(values, dtype=float if name in _NUMBERS else object) for name, values in columns.items()}
    )
