"""The rows of a table, as people and spreadsheets save it."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

_SEPARATORS = ",;\t|"
_TITLE_LINES = 30  # how far down the header may stand
_LARGEST_BYTES = 50_000_000
_FILE = re.compile(r"\S\.[A-Za-z]\w{1,4}\s*$")  # a cell that ends like a file's name


class ListError(Exception):
    """A list can't be used. The message names the file, the line and the cause."""


class Header(NamedTuple):
    above: int  # how many lines stand above it
    separator: str
    names: list[str]  # folded


def folded(label: str) -> str:
    """A label in a form for comparing, which ignores letter case, width and spacing."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())


def read_rows(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    largest_bytes: float = _LARGEST_BYTES,
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line number, and its cells in these columns, which are named in lower case.

    The header must name the `required` columns; any cell may be empty. An optional column that the
    header lacks is empty throughout. The file is read as the rows are taken, so a caller that
    doesn't keep them may lift `largest_bytes`.
    """
    columns = (*required, *optional)
    lines = _lines(path, largest_bytes)
    first = list(islice(lines, _TITLE_LINES))
    header = _header(path, first, required, columns)
    yield from rows_under(path, chain(first, lines), header, columns)


def rows_under(
    path: Path, lines: Iterable[str], found: Header, columns: Sequence[str]
) -> Iterator[tuple[int, dict[str, str]]]:
    """Like `read_rows`, for a header that the caller chose among `possible_headers`."""
    above, separator, header = found
    width = max(index for index, name in enumerate(header) if name) + 1
    reader = csv.reader(islice(lines, above + 1, None), delimiter=separator, skipinitialspace=True)
    line = above + 2
    try:
        for padded in reader:
            cells = [cell.strip() for cell in padded]
            if any(cells[len(header) :]):
                raise ListError(
                    f"{path}, line {line}: there are more cells than the header's {width}. "
                    f"Put quotes around a cell that holds {separator!r}."
                )
            following = above + 2 + reader.line_num
            if any(cells) and not _repeats(cells, header[:width]):
                given = dict(zip(header, cells, strict=False))
                row = {column: given.get(column, "") for column in columns}
                if following > line + 1 and (
                    any("\n" in cell for cell in row.values())
                    or _holds_rows(cells, separator, width)
                ):
                    raise ListError(
                        f"{path}, line {line}: a cell runs over several lines. "
                        "Close its quote or remove the line break."
                    )
                yield line, row
            line = following
    except csv.Error as error:
        raise ListError(f"{path}, line {line}: {error}. Check the row's quotes.") from None


def _repeats(cells: list[str], header: list[str]) -> bool:
    """Whether a row is the header again, as in two lists that were joined."""
    if cells[0].casefold() != header[0]:  # this is quick, and settles nearly every row
        return False
    return [cell.casefold() for cell in cells[: len(header)]] == header


def _holds_rows(cells: list[str], separator: str, width: int) -> bool:
    """Whether a cell holds later rows, as it does if its opening quote was never closed."""
    later = (line.split(separator) for cell in cells for line in cell.split("\n")[1:])
    return any(len(row) >= width or (len(row) > 1 and any(map(_FILE.search, row))) for row in later)


def cell_path(listing: Path, cell: str) -> Path:
    """A file that a cell names, relative to its list, with slashes of either kind."""
    return listing.parent / cell.replace("\\", "/")


def read_lines(path: Path, largest_bytes: int = _LARGEST_BYTES) -> list[str]:
    return list(_lines(path, largest_bytes))


def _lines(path: Path, largest_bytes: float) -> Iterator[str]:
    try:
        if path.stat().st_size > largest_bytes:
            raise ListError(f"{path} is over {largest_bytes // 10**6} MB. Split the list.")
        with path.open("rb") as file:  # UTF-8, or the UTF-16 of Excel's "Unicode text"
            encoding = json.detect_encoding(file.peek(4)[:4])
            with io.TextIOWrapper(file, encoding) as text:
                yield from text
    except UnicodeDecodeError:
        raise ListError(f"{path} isn't UTF-8 text. Save it as 'CSV UTF-8'.") from None
    except OSError as error:
        raise ListError(f"{path} can't be read: {error.strerror}.") from None


def possible_headers(lines: list[str]) -> Iterator[Header]:
    """Each of the first lines, split at each separator."""
    for above, line in enumerate(lines[:_TITLE_LINES]):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True))
            yield Header(above, separator, [folded(cell) for cell in cells])


def _header(
    path: Path, lines: list[str], required: Sequence[str], columns: Sequence[str]
) -> Header:
    missing = list(required)
    for header in possible_headers(lines):
        absent = [column for column in required if column not in header.names]
        missing = min(missing, absent, key=len)
        if absent:
            continue
        for column in columns:
            if header.names.count(column) > 1:
                raise ListError(
                    f"{path}, line {header.above + 1}: two columns are called '{column}'. "
                    "Rename one."
                )
        return header
    raise ListError(
        f"{path} has no column called {' or '.join(map(repr, missing))}. Its header must name "
        f"{' and '.join(required)}, with commas, semicolons or tabs between them."
    )
