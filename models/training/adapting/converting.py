"""Running the converter over as much genuine speech as an adaptation needs."""

import csv
import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from pathlib import Path

from tqdm import tqdm

from models.drafts import replacing
from models.training.adapting.calls import joined, save, whole_calls
from models.training.adapting.speakers import Speaker
from models.training.converters.external import Convert, convert_list
from models.training.speech.shard import GENUINE
from models.trials.lists import PROBE, REFERENCE

# Short pieces of many speakers teach more than long pieces of a few.
PIECE_S = 6
_COLUMNS = ("path", "speaker", "role", "condition")

_Row = tuple[Path, str, str, str]


@dataclass(frozen=True)
class Converter:
    """Each method returns the list that `convert_list` wrote, somewhere under `work`."""

    convert: Convert
    name: str
    takes_target: bool
    work: Path
    jobs: int = 1

    def for_fitting(self, speakers: Sequence[Speaker], hours: float) -> Path:
        """Convert a piece of each speaker in turn, up to so many hours."""
        folder = self._folder("fitting", speakers, hours)

        def pieces(number: int, speaker: Speaker) -> Iterator[_Row]:
            paths = (*speaker.references, *speaker.genuine)
            for count, piece in enumerate(joined(paths, PIECE_S, PIECE_S)):
                yield save(piece, folder / f"{number}-{count}.flac"), speaker.name, "", GENUINE

        in_turn = chain.from_iterable(zip_longest(*(pieces(*each) for each in enumerate(speakers))))
        return self._convert(islice(filter(None, in_turn), round(hours * 3600 / PIECE_S)), folder)

    def for_measuring(self, speakers: Sequence[Speaker], most: int) -> Path:
        """Convert the first calls of 20 s of each speaker, and keep their references."""
        folder = self._folder("held-out", speakers, most)

        def rows() -> Iterator[_Row]:
            for number, speaker in enumerate(speakers):
                for path in speaker.references:
                    yield path.absolute(), speaker.name, REFERENCE, GENUINE
                whole = whole_calls(speaker.genuine)
                for count, call in enumerate(islice(whole, most)):
                    yield (
                        save(call, folder / f"{number}-{count}.flac"),
                        speaker.name,
                        PROBE,
                        GENUINE,
                    )

        return self._convert(rows(), folder)

    def _folder(self, purpose: str, speakers: Sequence[Speaker], amount: float) -> Path:
        """A folder that a rerun finds again only if it has the same recordings."""
        paths = [path for each in speakers for path in (*each.references, *each.genuine)]
        sizes = [path.stat().st_size if path.is_file() else 0 for path in paths]
        digest = hashlib.sha256(repr((speakers, sizes, amount)).encode()).hexdigest()
        return self.work.absolute() / f"{purpose}-{digest[:8]}"

    def _convert(self, rows: Iterator[_Row], folder: Path) -> Path:
        listing = folder / "sources.csv"
        if not listing.exists():
            folder.mkdir(parents=True, exist_ok=True)
            with replacing(listing) as draft, draft.open("w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows([_COLUMNS, *tqdm(rows, "Joining", mininterval=5)])
        return convert_list(
            listing,
            self.convert,
            self.name,
            folder / "converted",
            takes_target=self.takes_target,
            jobs=self.jobs,
        ).listing
