"""The public Parquet tables. Rows are sorted by `clip`, and no clip spans two row groups."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from facevoice.io.versions import VERSION_KEY, check_version

if TYPE_CHECKING:
    import pandas as pd

FORMAT_VERSION = 2  # It only adds columns to version 1, which opens as it is.
MFCC_COLUMNS = [f"mfcc_{i}" for i in range(39)]
LANDMARK_COLUMNS = [f"{axis}_{i}" for axis in "xy" for i in range(68)]
_PART = "part-0.parquet"
_ROW_GROUP_BYTES = 4 << 20
_ROW_GROUP_CLIPS = 256  # A clip with few rows costs far more memory than its bytes.


def _with_version(schema: pa.Schema) -> pa.Schema:
    return schema.with_metadata({VERSION_KEY: str(FORMAT_VERSION)})


def open_table(path: Path) -> pq.ParquetFile:
    """Open one of our Parquet files, or the dataset in a folder."""
    table = pq.ParquetFile(path / _PART if path.is_dir() else path)
    version = (table.schema_arrow.metadata or {}).get(VERSION_KEY.encode())
    check_version(path, version, FORMAT_VERSION)
    return table


def read_frame(path: Path, columns: Sequence[str] | None = None) -> pd.DataFrame:
    return open_table(path).read(columns).to_pandas()


def write_table(table: pa.Table, path: Path) -> None:
    pq.write_table(table.cast(_with_version(table.schema)), path)


def split_clips(rows: pa.Table) -> Iterator[tuple[str, pa.Table]]:
    """Cut a row group into its clips."""
    clips = rows["clip"].combine_chunks().dictionary_encode()
    ends = np.cumsum(np.bincount(clips.indices.to_numpy()))
    for clip, start, end in zip(clips.dictionary.to_pylist(), [0, *ends], ends, strict=False):
        yield clip, rows.slice(start, end - start)


def read_clips(path: Path, columns: Sequence[str]) -> Iterator[tuple[str, pa.Table]]:
    """Stream a dataset as (clip, its rows), with one row group in memory at a time."""
    table = open_table(path)
    for group in range(table.num_row_groups):
        yield from split_clips(table.read_row_group(group, ["clip", *columns], use_threads=False))


def as_matrix(rows: pa.Table, columns: Sequence[str]) -> np.ndarray:
    """The named columns as one (rows, columns) array."""
    return np.stack([rows[name].to_numpy() for name in columns], axis=1)


class DatasetWriter:
    """Writes a dataset folder a clip at a time, in flat memory."""

    def __init__(self, folder: Path, schema: pa.Schema) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._schema = _with_version(schema)
        text = [column.name for column in schema if pa.types.is_string(column.type)]
        self._writer = pq.ParquetWriter(
            folder / _PART, self._schema, use_dictionary=text, write_statistics=text
        )
        self._waiting: list[pa.RecordBatch] = []
        self._waiting_bytes = 0

    def add(self, columns: Sequence[pa.Array | np.ndarray]) -> None:
        """Add all rows of one clip, as one array for each column of the schema."""
        batch = pa.record_batch(list(columns), schema=self._schema)
        self._waiting.append(batch)
        self._waiting_bytes += batch.get_total_buffer_size()
        if self._waiting_bytes >= _ROW_GROUP_BYTES or len(self._waiting) >= _ROW_GROUP_CLIPS:
            self._flush()

    def _flush(self) -> None:
        if self._waiting:
            rows = pa.Table.from_batches(self._waiting)
            self._writer.write_table(rows, row_group_size=len(rows))
        self._waiting, self._waiting_bytes = [], 0

    def __enter__(self) -> DatasetWriter:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._flush()
        self._writer.close()
