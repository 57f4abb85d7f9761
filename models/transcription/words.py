"""A text's words and their times. A line is stored as one text, so that a name in it is found."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise

import numpy as np

from models.units import Range

UNCLEAR = "[unclear]"  # stands for speech on which the model only repeated itself

# Thai, Lao, Burmese, Khmer, Japanese and Chinese have no spaces, so each character is a word.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}][^\w\s]*|[^\s{_UNSPACED}]+")
_SENTENCE_ENDS = (".", "?", "!", "。", "？", "！", "؟", "।")
_LEAST_WORDS, _MOST_WORDS = 3, 40  # of a line that ends with its sentence; of any line
_PAUSE_S = 1.0  # ends a line, since someone else may have spoken in it


@dataclass(frozen=True)
class TimedText:
    text: str
    times: tuple[Range, ...]  # one for each of `word_spans(text)`


def word_spans(text: str) -> list[tuple[int, int]]:
    return [word.span() for word in _WORD.finditer(text)]


def words_of(text: str) -> list[str]:
    return _WORD.findall(text)


def plain(text: str) -> str:
    """Only its letters and digits, without case or accents."""
    folded = unicodedata.normalize("NFKD", text).casefold().replace("\u0131", "i")
    kept = (c for c in folded if unicodedata.category(c)[0] in "LMN")
    return "".join(c for c in kept if not unicodedata.combining(c))


def into_lines(heard: TimedText) -> list[TimedText]:
    """Cut a text at the ends of sentences, and at pauses."""
    spans, times, lines, first = word_spans(heard.text), heard.times, [], 0
    for count, (_, end) in enumerate(spans, 1):
        ended = heard.text[:end].endswith(_SENTENCE_ENDS) and count - first >= _LEAST_WORDS
        last = count == len(spans) or count - first == _MOST_WORDS
        if ended or last or times[count][0] - times[count - 1][1] >= _PAUSE_S:
            lines.append(TimedText(heard.text[spans[first][0] : end], times[first:count]))
            first = count
    return lines


def spread(stretch: Range, count: int) -> list[Range]:
    """The stretch in `count` equal parts."""
    return list(pairwise(np.linspace(*stretch, count + 1).round(3).tolist()))


def retimed(old: TimedText, text: str) -> TimedText:
    """A corrected text. Words that stay keep their times, and new ones share those they replace."""
    before, after = ([plain(word) for word in words_of(each)] for each in (old.text, text))
    times: list[Range] = []
    for kind, a, b, c, d in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if b - a == d - c:
            times += old.times[a:b]
        elif kind == "insert":  # the model gave its sound to a neighbour
            around = old.times[max(a - 1, 0) : a + 1]
            times += [(around[0][0], around[-1][1])] * (d - c)
        else:
            times += spread((old.times[a][0], old.times[b - 1][1]), d - c)
    return TimedText(text, tuple(times))


def around_mark(text: str, times: Sequence[Range], mark: str) -> TimedText:
    """Times for a text in which an erasure may since have put `mark` for several words."""
    words = words_of(text)
    if len(words) == len(times):
        return TimedText(text, tuple(times))
    marked = [at for at, word in enumerate(words) if mark in word] or [0, len(words) - 1]
    head = min(marked[0], len(times) - 1)
    tail = min(len(words) - 1 - marked[-1], len(times) - 1 - head)
    stop = len(times) - tail
    between = spread((times[head][0], times[stop - 1][1]), len(words) - head - tail)
    return TimedText(text, (*times[:head], *between, *times[stop:]))
