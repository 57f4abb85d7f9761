"""The guided step: from a speaker model and labelled recordings to a calibrated model folder."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from app.added_voice.folder import widened_calibration, write_weights
from app.added_voice.record import Addition, Change
from app.added_voice.speaker_model import SpeakerModel, read_speaker_model
from app.added_voice.tabulation import card
from app.backup.folders import explained, occupied, put_in_place
from app.errors import CaseworkError
from app.job import Job
from app.names import printable
from app.validation.measure import embed_source
from app.validation.record import caution_for
from app.validation.source import Source, read_source
from app.worker.process import EngineProcess
from app.workspace import Workspace
from models.calibration.fitting.fit import LEAST_SPEAKERS, Fit, fit_calibration
from models.calibration.storage import save_calibration
from models.evaluation import blending
from models.evaluation.figures import figures_of, groups
from models.model import CARD, Model, bundled_model
from models.trials.corpus import Corpus
from models.trials.references import choose_references
from models.trials.rows import ListError
from models.trials.scores import Trials


def add_speaker_model(
    workspace: Workspace, speaker_model: str, recordings: Path, folder: Path, job: Job | None = None
) -> Addition:
    """Write a new model folder, whole or not at all. The workspace doesn't change.

    The speaker model joins the workspace's Trident model, or else the bundled one.
    """
    job, folder = job or Job(), folder.expanduser().resolve()
    base = workspace.model if workspace.model.engine == "trident" else bundled_model()
    try:
        job.report("Reading the labels")
        source = _enough_speakers(read_source(recordings.expanduser()))
        with explained(folder):
            if occupied(folder):
                raise CaseworkError(f"{printable(str(folder))} isn't empty. Name a new folder.")
            added = read_speaker_model(speaker_model, job)
            folder.parent.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(prefix=".trident-", dir=folder.parent) as temporary:
                draft = write_weights(base, added, 0, Path(temporary, "draft"))
                draft = replace(draft, synthetic_voices=workspace.model.synthetic_voices)
                with closing(EngineProcess(draft)) as engine:
                    corpus = embed_source(engine, source, job)
                last = job.part(len(source.entries), len(source.entries) + 1)
                made = _fitted(base, added, corpus, Path(temporary, "model"), last)
                job.check()
                put_in_place(made.model.folder, folder)
    except ListError as error:
        raise CaseworkError(printable(str(error))) from None
    return replace(
        made, model=replace(made.model, folder=folder), notes=(*source.notes, *made.notes)
    )


def _enough_speakers(source: Source) -> Source:
    if (count := len({entry.speaker for entry in source.entries})) < LEAST_SPEAKERS:
        raise CaseworkError(
            f"Fitting needs at least {LEAST_SPEAKERS} speakers, each with two recordings, and "
            f"{source.name} has {count}. Add speakers."
        )
    return source


def _fitted(base: Model, added: SpeakerModel, heard: Corpus, folder: Path, job: Job) -> Addition:
    """`heard` has the added voice as a part that counts for nothing yet, so it scores as `base`."""
    before, notes = choose_references(heard)
    job.report("Fitting the blend")
    trials = (
        Trials.of(before),
        blending.alone(before),
        blending.cross_validated(added.voice, before),
    )
    voice, size = blending.fitted(added.voice, before), len(before.clips[0][1].parts[-1])
    model = write_weights(base, replace(added, voice=voice), size, folder)
    after = blending.blended(voice, before, model.sha256)
    supplied = widened_calibration(base, model)

    def calibrated(corpus: Corpus) -> Fit:
        job.report("Fitting the calibration")
        return fit_calibration([corpus], supplied=supplied)

    old, new = calibrated(before), calibrated(after)
    changes = []
    for condition, keep in groups(trials[0], lambda entry: entry.condition).items():
        job.report("Counting errors")
        first, alone, last = (figures_of(each, keep) for each in trials)
        old_leads, new_leads = (
            next((c for c in fit.checks if c.condition == condition), None) for fit in (old, new)
        )
        changes.append(Change(condition, first, alone, last, old_leads, new_leads))
    if caution := caution_for(model, new.calibration):
        notes.append(caution)
    suspects, left_out = len(before.suspects), tuple(before.left_out)
    made = Addition(model, base, voice, before.name, suspects, (*changes,), (*notes,), left_out)
    save_calibration(new.calibration, model.calibration)
    (folder / CARD).write_text(card(made, caution), "utf-8")
    return made
