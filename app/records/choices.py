"""What was chosen for a group of searches, in the form in which it is stored."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from app.records import Choice, Voice
from database.tables.results import SearchGroupRow, SearchRow
from models.selection import Selection


@dataclass(frozen=True)
class PendingChoice:
    """The fields of a `Choice` that are known before the voices are."""

    selection: Selection
    by_analyst: bool = False
    together: bool = False
    excluded: tuple[Voice, ...] = ()
    known_voices: int = 0
    automatic: tuple[int, ...] = ()  # the ids of the excerpts, in a search that Trident makes
    speakers: int | None = None

    def to_row(
        self,
        voice_count: int,
        false_lead_rate: float,
        expired: Sequence[int],
        only: Collection[int] | None,
    ) -> SearchGroupRow:
        """A rerun must leave out the `expired` suspects too, and keep to the case's `only` ones."""
        rare = {
            "known_voices": self.known_voices,
            "automatic": list(self.automatic),
            "speakers": self.speakers,
            "only": sorted(only or ()),
        }
        excluded = [[each.label, [part.text for part in each.selections]] for each in self.excluded]
        return SearchGroupRow(
            chosen={
                "selection": self.selection.text,
                "voice_count": voice_count,
                "false_lead_rate": false_lead_rate,
                "by_analyst": self.by_analyst,
                "together": self.together,
                "excluded": excluded,
                "expired": list(expired),
            }
            | {key: value for key, value in rare.items() if value}
        )


def to_choice(row: SearchGroupRow) -> Choice:
    chosen = row.chosen
    excluded = tuple(
        Voice(label, tuple(map(Selection.from_text, parts)), excluded=True)
        for label, parts in chosen["excluded"]
    )
    return Choice(
        group=row.id,
        selection=Selection.from_text(chosen["selection"]),
        voice_count=chosen["voice_count"],
        false_lead_rate=chosen["false_lead_rate"],
        by_analyst=chosen["by_analyst"],
        together=chosen["together"],
        excluded=excluded,
        known_voices=chosen.get("known_voices", 0),
        automatic=bool(chosen.get("automatic")),
        speakers=chosen.get("speakers"),
    )


def expired_in(search: SearchRow) -> list[int]:
    """The suspects whose retention date had passed when the search was made."""
    return list(search.voice.group.chosen.get("expired", ())) if search.voice else []


def only_in(search: SearchRow) -> list[int] | None:
    """The suspects to whom the search's case was limited. None if it searched them all."""
    return search.voice.group.chosen.get("only") if search.voice else None
