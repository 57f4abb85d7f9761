"""A batch at a glance: a line for each file, and what its leads are worth together."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from app.batches.files import BatchFile
from app.outcome import SHORT_TITLES
from app.outcome.disguise import disguise_word
from app.outcome.numbers import counted, probability_cell
from app.outcome.rates import expected_false_leads
from app.records import Failure, Outcome, Search

# Most in need of the analyst first.
_ORDER = (Outcome.LEAD, Outcome.RANKED, Outcome.NO_MATCH, Outcome.CANNOT_ASSESS, Outcome.ERROR)
_OUTCOMES: dict[Outcome | None, str] = {**{o: SHORT_TITLES[o] for o in _ORDER}, None: "Waiting"}
_URGENCY = {outcome: place for place, outcome in enumerate(_OUTCOMES)}


@dataclass(frozen=True)
class Line:
    """One file's summary. The figures come from `search`: its best lead, or else its best voice."""

    file: BatchFile
    outcome: Outcome | None  # None while it waits
    note: str = ""
    search: Search | None = None
    suspects: str = ""  # each voice's lead or closed-set first; a no match names nobody
    score: float | None = None
    threshold: float | None = None
    disguise: float | None = None

    @property
    def status(self) -> str:
        return _OUTCOMES[self.outcome]

    @property
    def voices(self) -> int:
        return sum(search.net_speech_s > 0 for search in self.file.searches)

    @property
    def disguise_text(self) -> str:
        """The probability of disguise, never rounded to 0 or 1."""
        if self.search and disguise_word(self.search.recording.disguise) == "synthetic":
            return "synthetic"
        return "" if self.disguise is None else probability_cell(self.disguise)


ORDERS: dict[str, Callable[[Line], Any]] = {
    "file": lambda line: line.file.name,
    "outcome": lambda line: _URGENCY[line.outcome],
    "suspect": lambda line: line.suspects or None,
    "score": lambda line: line.score,
    "threshold": lambda line: line.threshold,
    "voices": lambda line: line.voices or None,
    "speech": lambda line: line.search and line.search.net_speech_s,
    "disguise": lambda line: line.disguise,
}


def summarise(files: Sequence[BatchFile]) -> list[Line]:
    first_with: dict[str, BatchFile] = {}
    lines = []
    for file in files:
        if file.searches:
            first = first_with.setdefault(file.searches[0].recording.sha256, file)
            lines.append(_searched(file, first))
        elif isinstance(file.result, Failure):
            lines.append(Line(file, Outcome.ERROR, file.result.reason))
        else:
            lines.append(Line(file, None))
    return lines


def tally(lines: Sequence[Line]) -> str:
    """Such as "500 calls: 3 with a lead, 495 with no match, 2 with an error"."""
    words = ("with a lead", "ranked", "with no match", "not assessable", "with an error", "waiting")
    counts = Counter(line.outcome for line in lines)
    parts = (f"{counts[o]:,} {w}" for o, w in zip(_OUTCOMES, words, strict=True) if counts[o])
    return f"{counted(len(lines), 'call')}: {', '.join(parts)}"


def chance_sentence(files: Sequence[BatchFile]) -> str:
    """How many false leads to expect in the batch, or "" if no search could give a lead."""
    return expected_false_leads([search for file in files for search in file.searches])


def _searched(file: BatchFile, first: BatchFile) -> Line:
    ranked = sorted(file.searches, key=_by_urgency)
    search, several = ranked[0], len(ranked) > 1
    named = [each for each in ranked if each.outcome in (Outcome.LEAD, Outcome.RANKED)]
    warnings = dict.fromkeys(warning for each in ranked for warning in each.warnings)
    notes = [
        f"The same file as {first.name}." if first is not file else None,
        "; ".join(f"{s.label}: {_OUTCOMES[s.outcome].lower()}" for s in file.searches) + "."
        if several
        else None,
        search.reason,
        *warnings,
    ]
    disguise = search.recording.disguise
    return Line(
        file,
        search.outcome,
        " ".join(filter(None, notes)),
        search,
        ", ".join(dict.fromkeys(each.candidates[0].name for each in named)),
        search.candidates[0].score if search.candidates else None,
        search.threshold.value if search.threshold else None,
        disguise.probability if disguise else None,
    )


def _by_urgency(search: Search) -> tuple[int, float]:
    return _URGENCY[search.outcome], -search.candidates[0].score if search.candidates else 0.0
