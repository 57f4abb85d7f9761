"""Templates in memory, as one array that FAISS searches where it lies.

An `IndexFlatIP` runs the same exact search, but filling one takes three times as long as reading
the vectors does.
"""

from collections.abc import Sequence

import faiss
import numpy as np

from database.queries.templates import VECTOR
from database.ranking import RANKING

_GAP = -1  # the id of a removed row, and FAISS's for no result
_MOST_GAPS = 1000  # a search fetches this many more at worst
_CLOSE = 16  # fetched besides, in case rounding has swapped the last places
_ROWS_AT_ONCE = 1000


class Vectors:
    def __init__(self, dimension: int) -> None:
        self._ids = np.empty(0, "<i8")
        self._rows = np.empty((0, dimension), VECTOR)
        self._used = self._gaps = 0

    def __len__(self) -> int:
        return self._used - self._gaps

    def reserve(self, count: int) -> None:
        """Make room for `count` more rows, and some spare, which takes no memory until used."""
        needed, used = self._used + count, self._used
        if needed > len(self._ids):
            room = needed + needed // 4
            ids, rows = np.empty(room, "<i8"), np.empty((room, self._rows.shape[1]), VECTOR)
            ids[:used], rows[:used] = self._ids[:used], self._rows[:used]
            self._ids, self._rows = ids, rows

    def extend(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Add `count` rows, and return their ids and vectors for the caller to fill."""
        self.reserve(count)
        new = slice(self._used, self._used + count)
        self._used += count
        return self._ids[new], self._rows[new]

    def remove(self, ids: Sequence[int]) -> None:
        """Wipe these templates' rows and leave gaps, since closing a gap moves every later row."""
        places = np.flatnonzero(np.isin(self._ids[: self._used], ids))
        self._ids[places], self._rows[places] = _GAP, 0
        self._gaps += len(places)
        if self._gaps > _MOST_GAPS:
            self.packed()

    def packed(self) -> tuple[np.ndarray, np.ndarray]:
        """The ids and rows, without gaps and in the order in which they came."""
        if self._gaps:
            kept = np.flatnonzero(self._ids[: self._used] != _GAP)
            for start in range(0, len(kept), _ROWS_AT_ONCE):
                places = kept[start : start + _ROWS_AT_ONCE]
                new = slice(start, start + len(places))
                self._ids[new], self._rows[new] = self._ids[places], self._rows[places]
            self._rows[len(kept) : self._used] = 0  # copies, which a later erasure would miss
            self._used, self._gaps = len(kept), 0
        return self._ids[: self._used], self._rows[: self._used]

    def best_of_each(
        self, requests: Sequence[tuple[np.ndarray, int]]
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        """The best templates for each (queries, count), from one search.

        A template scores its best over the queries, which are (query, dimension). Each answer is an
        array of `RANKING`, and the rows in which its templates lie.
        """
        most = max(count for _, count in requests)
        if not most:
            return [(np.empty(0, RANKING), np.empty(0, int)) for _ in requests]
        every = np.concatenate([queries for queries, _ in requests])
        scores, places = self._nearest(np.ascontiguousarray(every, np.float32), most)
        ends = np.cumsum([len(queries) for queries, _ in requests])
        return [
            self._merged(scores[end - len(queries) : end], places[end - len(queries) : end], count)
            for (queries, count), end in zip(requests, ends, strict=True)
        ]

    def _nearest(self, queries: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Scores and places, (query, at least count), in no order."""
        rows, fetched = self._rows[: self._used], min(count + self._gaps + _CLOSE, self._used)
        scores, places = faiss.knn(queries, rows, fetched, faiss.METRIC_INNER_PRODUCT)
        # `knn` rounds differently with the number of queries and threads, so score its finds again.
        arrays = map(faiss.swig_ptr, (scores, queries, rows, places))
        exact = faiss.fvec_inner_products_by_idx  # type: ignore[attr-defined]  # not in its stubs
        exact(*arrays, rows.shape[1], *places.shape)
        return scores, places

    def _merged(
        self, scores: np.ndarray, places: np.ndarray, count: int
    ) -> tuple[np.ndarray, np.ndarray]:
        # Exact: a template among the best overall is also among the best for its own best query.
        found = (places != _GAP) & (self._ids[places] != _GAP)
        scores, places = scores[found], places[found]
        order = np.lexsort((self._ids[places], -scores))
        _, first = np.unique(places[order], return_index=True)
        best = order[np.sort(first)[:count]]
        entries = np.empty(len(best), RANKING)
        entries["template"], entries["score"] = self._ids[places[best]], scores[best]
        return entries, places[best]

    def bytes_at(self, places: np.ndarray) -> list[bytes]:
        return [self._rows[place].tobytes() for place in places.tolist()]
