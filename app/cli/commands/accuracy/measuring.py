"""What the measuring commands share: options, errors, and notes on the recordings."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from app.names import printable

if TYPE_CHECKING:
    from app.validation.source import Source
    from models.evaluation.figures import Figures
    from models.evaluation.sweep_records import Point
    from models.model import Model
    from models.trials.corpus import Corpus, LeftOut
    from models.trials.lists import Entry

LIST = click.Path(exists=True, dir_okay=False, path_type=Path)
COUNT = click.IntRange(min=1)
SOURCE = click.Path(exists=True, path_type=Path)  # a list, or a folder for each speaker

model_option = click.option(
    "--model", metavar="NAME_OR_FOLDER", help="A bundled model or a model's folder."
)
cache_option = click.option(
    "--cache",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep voiceprints in this folder, so that a rerun needn't analyse the audio.",
)
cohort_option = click.option(
    "--cohort",
    type=LIST,
    help="A list of further speakers, with the role 'cohort', to fill large galleries.",
)
condition_option = click.option(
    "--condition",
    "conditions",
    multiple=True,
    metavar="LABEL",
    help="Use only the probes of this condition. May be repeated.",
)
plots_option = click.option(
    "--plots",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Also draw the results, as PNG files in this folder.",
)
command_option = click.option(
    "--command",
    "template",
    metavar="'TOOL {source} {target} {output}'",
    help="Your converter. No shell runs it, and {target} is optional.",
)
jobs_option = click.option(
    "--jobs", default=1, type=COUNT, help="How many copies of the converter run at once."
)
timeout_option = click.option(
    "--timeout", default=600, show_default=True, type=COUNT, help="Seconds for one conversion."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def chosen_model(name_or_folder: str | None) -> "Model":
    from models.model import bundled_model, find_model

    return bundled_model() if name_or_folder is None else find_model(name_or_folder)


@contextmanager
def plain_errors() -> Iterator[None]:
    """Turn a bad list, model or output folder into a one-line error."""
    from models.errors import ModelError
    from models.trials.lists import ListError

    try:
        yield
    except (ListError, ModelError) as error:
        raise click.ClickException(str(error)) from None
    except OSError as error:
        raise click.ClickException(
            f"{error.filename} can't be written: {error.strerror}. Choose another place."
        ) from None


def embedded(
    source: "Source", conditions: Sequence[str], embed: Callable[[str, list["Entry"]], "Corpus"]
) -> tuple["Corpus", list[str]]:
    """Embed the references, and the probes of `conditions` or else all. Also returns notes."""
    from models.trials.lists import PROBE, REFERENCE
    from models.trials.references import choose_references
    from models.trials.rows import folded

    known = {entry.condition for entry in source.entries if entry.role != REFERENCE}
    wanted = set(map(folded, conditions)) or known
    if unknown := wanted - known:
        message = f"no probe is '{min(unknown)}'. The conditions are: {', '.join(sorted(known))}."
        raise click.BadParameter(printable(message), param_hint="--condition")

    def keep(entry: "Entry") -> bool:
        return entry.role != PROBE or entry.condition in wanted

    corpus, notes = choose_references(embed(source.name, list(filter(keep, source.entries))))
    return corpus.where(keep), [*source.notes, *notes]


def name_left_out(source: str, left_out: Sequence["LeftOut"]) -> list[dict[str, Any]]:
    """Say on stderr which recordings gave no voiceprint, and return the same for JSON."""
    for left in left_out:
        place = f"{source}, line {left.entry.line}" if left.entry.line else source
        click.echo(printable(f"{place} ({left.entry.role}): {left.reason}"), err=True)
    return [
        {
            "file": str(left.entry.path),
            "line": left.entry.line or None,
            "speaker": left.entry.speaker,
            "role": left.entry.role,
            "outcome": left.outcome,
            "reason": left.reason,
        }
        for left in left_out
    ]


def cohort_notes(cohort: "Corpus | None") -> list[str]:
    if not (cohort and cohort.left_out):
        return []
    cause = f" The first that can't be read: {cohort.unreadable[0][1]}" if cohort.unreadable else ""
    return [f"{len(cohort.left_out):,} recordings of {cohort.name} gave no voiceprint.{cause}"]


def say_notes(notes: Sequence[str]) -> None:
    for note in notes:
        click.echo(printable(note), err=True)


def flat(record: "Figures | Point") -> dict[str, Any]:
    """For JSON: a rate becomes `NAME` and `NAME_interval`."""
    from models.evaluation.figures import Cost, Rate

    fields: dict[str, Any] = {}
    for name, value in vars(record).items():
        if isinstance(value, Rate):
            fields[name], fields[f"{name}_interval"] = value.value, value.interval
        else:
            fields |= vars(value) if isinstance(value, Cost) else {name: value}
    return fields
