"""Measures what screening saves and loses with the bundled model, and prints a table.

Each probe searches its list's suspects at 1% of false leads, with and without its own speaker.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np

from database.findings.claims import REAL_SUPPORT
from models.calibration import Calibration, Gallery, decide, load_calibration
from models.calibration.screening import near_in_gallery
from models.evaluation.embedding import Embedder
from models.evaluation.markdown import markdown_table
from models.evaluation.percentages import percent_cell
from models.model import bundled_model
from models.trials.lists import PROBE, read_list
from models.voiceprint import Voiceprint, scores

_RATE = 0.01
_TITLES = (
    *("Calls", "Probes", "Screened", "Strangers who stay so", "Disguises unheard"),
    *("Leads lost", "Worth listening, lost"),
)


@click.command(help=__doc__)
@click.argument("lists", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--cache", type=click.Path(path_type=Path))
def main(lists: Sequence[Path], cache: Path | None) -> None:
    model = bundled_model()
    calibration, in_full = load_calibration(model), Embedder(model, cache)
    screening = Embedder(model, cache, screen=True)
    counts: dict[str, Counter] = defaultdict(Counter)
    changes = []
    for path in lists:
        entries = read_list(path)
        corpus = in_full.corpus(path.name, entries)
        first = dict(screening.corpus(path.name, [e for e in entries if e.role == PROBE]).clips)
        suspects = {name: [v for _, v in clips] for name, clips in corpus.suspects.items()}
        for entry, full in corpus.probes:
            others = [each for name, each in suspects.items() if name != entry.speaker]
            galleries = Gallery.of(list(suspects.values())), Gallery.of(others)
            own = list(suspects).index(entry.speaker) if entry.speaker in suspects else None
            kind = entry.condition if entry.disguised else "undisguised"
            counts[f"{path.stem} {kind}"].update(
                _count(calibration, first[entry], full, galleries, own)
            )
            if first[entry].screened:
                before, after = (scores(v, galleries[1].templates) for v in (first[entry], full))
                changes.append(abs(after - before)[before.argmax()])
    click.echo(markdown_table(_TITLES, [_row(name, each) for name, each in counts.items()]))
    median, rare = np.quantile(changes, (0.5, 0.99))
    click.echo(f"\nA second look moves the best stranger by {median:.3f}; 1% by over {rare:.3f}.")


def _count(
    calibration: Calibration,
    first: Voiceprint,
    full: Voiceprint,
    galleries: Sequence[Gallery],
    own: int | None,
) -> dict[str, int]:
    """`galleries` are with and without the speaker, whose index in the first is `own`."""
    stays, stranger_stays = (
        first.screened and not near_in_gallery(calibration, first, each, _RATE, REAL_SUPPORT)
        for each in galleries
    )
    decision = decide(calibration, full, galleries[0], _RATE)
    best = int(scores(full, galleries[0].templates).argmax())
    lead = best == own and decision.lead
    worth = best == own and not lead and (decision.ratios[best].value or 0) >= REAL_SUPPORT
    heard = bool(full.disguise and full.disguise.detected)
    found = {"probes": 1, "screened": first.screened, "strangers": stranger_stays}
    found |= {"heard": heard, "lead": lead, "worth": worth}
    lost = {"heard": heard and stranger_stays, "lead": lead and stays, "worth": worth and stays}
    return found | {f"{name} lost": is_lost for name, is_lost in lost.items()}


def _row(name: str, count: Counter) -> list[str]:
    shares = (percent_cell(count[key] / count["probes"]) for key in ("screened", "strangers"))
    losses = (f"{count[f'{key} lost']:d} of {count[key]:d}" for key in ("heard", "lead", "worth"))
    return [name, str(count["probes"]), *shares, *losses]


if __name__ == "__main__":
    main()
