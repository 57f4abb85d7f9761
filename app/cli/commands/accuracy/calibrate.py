"""`trident calibrate`: fit a model's thresholds and likelihood ratios."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from app.cli.commands.accuracy import measuring
from app.cli.options import overwrite_option, workspace_option
from app.cli.options.wildcards import Files


@click.command()
@click.argument(
    "listings", metavar="LIST.csv...", nargs=-1, cls=Files, required=True, type=measuring.LIST
)
@measuring.cohort_option
@click.option(
    "--same-speaker",
    nargs=2,
    multiple=True,
    metavar="LABEL LABEL",
    help="Two speaker labels that are one person. May be repeated.",
)
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write. A model uses the calibration.json in its folder.",
)
@overwrite_option
@measuring.json_option
@measuring.model_option
@measuring.cache_option
@workspace_option
def calibrate_command(
    listings: tuple[Path, ...],
    cohort: Path | None,
    same_speaker: tuple[tuple[str, str], ...],
    output: Path,
    overwrite: bool,
    as_json: bool,
    model: str | None,
    cache: Path | None,
    workspace: Path,
) -> None:
    """Fit a model's thresholds and likelihood ratios to labelled recordings.

    Each LIST.csv is in the format of `trident evaluate`, and holds speakers whom the model wasn't
    trained on. Prints the rates that result, cross-validated by speaker. The workspace isn't
    touched.
    """
    from app.cli.output.calibration import describe_fit
    from app.output.target import Target
    from models.calibration.calibration import MEASURED_AT
    from models.calibration.fitting.fit import fit_calibration
    from models.calibration.storage import calibration_text, supplied_calibration
    from models.evaluation.embedding import Embedder
    from models.trials.lists import merge_speakers, read_cohort, read_list

    if output.suffix.lower() != ".json" or not output.parent.is_dir():
        raise click.BadParameter("name a .json file in a folder that exists.", param_hint="-o")
    target = Target(output, workspace, "a calibration", _is_calibration, overwrite)
    target.check_early()
    with measuring.plain_errors():
        names, lists = [path.name for path in listings], [read_list(path) for path in listings]
        if cohort:
            names.append(cohort.name)
            lists.append(read_cohort(cohort))
        lists = merge_speakers(lists, same_speaker)
        chosen = measuring.chosen_model(model)
        embedder = Embedder(chosen, cache)
        corpora = list(map(embedder.corpus, names, lists))
        named = [c for n, c in enumerate(corpora) if n < len(listings) or c.unreadable]
        left_out = [
            problem
            for corpus in named
            for problem in measuring.name_left_out(corpus.name, corpus.left_out)
        ]
        measuring.say_notes(measuring.cohort_notes(corpora[-1] if cohort else None))
        if any(corpus.unreadable for corpus in corpora):
            raise click.ClickException(
                "Nothing was written. Mend or remove the rows above that can't be read."
            )
        supplied = supplied_calibration(chosen)
        fit = fit_calibration(corpora[: len(listings)], corpora[-1] if cohort else None, supplied)
        target.write(calibration_text(fit.calibration).encode())
    if as_json:
        checks = [asdict(check) for check in fit.checks]
        click.echo(json.dumps({"rates": MEASURED_AT, "checks": checks, "left_out": left_out}))
    else:
        click.echo(describe_fit(fit))
    click.echo(f"Wrote {output}", err=True)


def _is_calibration(path: Path) -> bool:
    from models.calibration.storage import parse_calibration
    from models.errors import ModelError

    try:
        parse_calibration(path.read_bytes())
    except ModelError:
        return False
    return True
