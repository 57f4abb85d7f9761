"""Measures what screening saves and loses with the bundled model, and prints a table.

Each probe searches its list's suspects at 1% of false leads, with and without its own speaker. The
probes are also linked with each other, as an archive of their number.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import numpy as np

from database.findings.claims import REAL_SUPPORT
from models.calibration import Calibration, Gallery, decide, link_calls, load_calibration
from models.calibration.impostors import per_search_rates
from models.calibration.screening import near_each_other, near_in_gallery
from models.evaluation.embedding import Embedder
from models.evaluation.markdown import markdown_table
from models.evaluation.percentages import percent_cell
from models.model import bundled_model
from models.trials.lists import PROBE, Entry, read_list
from models.voiceprint import Voiceprint, scores

_RATE = 0.01
_LOSSES = "heard", "lead", "worth", "link"
_TITLES = (
    *("Calls", "Probes", "Screened", "Strangers who stay so", "Disguises unheard"),
    *("Leads lost", "Worth listening, lost", "Links lost"),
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
        first = dict(screening.corpus(path.name, [e for e in entries if e.role == PROBE]).clips)
        corpus = in_full.corpus(path.name, entries)
        suspects = {name: [v for _, v in clips] for name, clips in corpus.suspects.items()}
        for entry, full in corpus.probes:
            others = [each for name, each in suspects.items() if name != entry.speaker]
            galleries = Gallery.of(list(suspects.values())), Gallery.of(others)
            own = list(suspects).index(entry.speaker) if entry.speaker in suspects else None
            count = _count(calibration, first[entry], full, galleries, own)
            counts[_name(path, entry)].update(count)
            if first[entry].screened:
                before, after = (scores(v, galleries[1].templates) for v in (first[entry], full))
                changes.append(abs(after - before)[before.argmax()])
        for entry, lost in _true_links(calibration, corpus.probes, first):
            counts[_name(path, entry)].update({"link": 1, "link lost": int(lost)})
    click.echo(markdown_table(_TITLES, [_row(name, each) for name, each in counts.items()]))
    median, rare = np.quantile(changes, (0.5, 0.99))
    click.echo(
        f"\nA second look moves the best stranger's score by a median of {median:.3f}, "
        f"and one in a hundred by over {rare:.3f}."
    )


def _name(path: Path, entry: Entry) -> str:
    return f"{path.stem} {entry.condition if entry.disguised else 'undisguised'}"


def _true_links(
    calibration: Calibration,
    probes: Sequence[tuple[Entry, Voiceprint]],
    first: dict[Entry, Voiceprint],
) -> Iterator[tuple[Entry, bool]]:
    """A call of each true link, preferably one listed as disguised, and whether it may be lost."""
    each = float(per_search_rates(len(probes) - 1, [_RATE])[0])
    for link in link_calls(calibration, [full for _, full in probes], _RATE):
        (one, full), (other, other_full) = probes[link.first], probes[link.second]
        if one.speaker == other.speaker:
            pairs = [first[one], other_full], [full, first[other]], [first[one], first[other]]
            screened = (pair for pair in pairs if any(call.screened for call in pair))
            lost = not all(near_each_other(calibration, pair, each) for pair in screened)
            yield (one if one.disguised else other), lost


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
    losses = (f"{count[f'{key} lost']:d} of {count[key]:d}" for key in _LOSSES)
    return [name, str(count["probes"]), *shares, *losses]


if __name__ == "__main__":
    main()
