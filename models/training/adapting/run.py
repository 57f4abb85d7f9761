"""`trident adapt` from start to end. Whatever is costly is kept in the work folder, for a rerun."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from safetensors.torch import load_file, save

from models.calibration.fitting.fit import fit_calibration
from models.calibration.storage import load_calibration, save_calibration
from models.engines.heads import PREFIX
from models.engines.trident import load_networks
from models.errors import TrainingError
from models.model import CARD, WEIGHTS, Model, metadata, open_model
from models.network.adaptation import Adaptation
from models.network.packing import pack
from models.training.adapting.card import adapted_card
from models.training.adapting.converting import Converter
from models.training.adapting.fitting import examples_of, fit_adaptation
from models.training.adapting.holding_out import hold_out, require_enough, session_note
from models.training.adapting.measuring import (
    Change,
    Listener,
    changes,
    entries_of,
    require_recognised,
)
from models.training.adapting.speakers import Speaker, read_speakers
from models.training.export.publishing import draft_for, prepare_output
from models.training.export.validating import Encodings
from models.training.speech.features import Features
from models.trials.lists import read_cohort, read_list
from models.trials.rows import ListError
from models.voiceprint import ADAPTED

_CALLS = 3  # the most that are converted of each held-out speaker

_HeldOut = list[tuple[str, list[Speaker]]]  # each gallery, with the name of its list


@dataclass(frozen=True)
class Lists:
    fitting: Path
    validation: Sequence[Path] = ()
    cohort: Path | None = None


@dataclass(frozen=True)
class Adapted:
    model: Model
    changes: Sequence[tuple[str, Sequence[Change]]]  # for each list of held-out speakers
    notes: Sequence[str]


def adapt(
    base: Model,
    lists: Lists,
    name: str,
    converter: Converter | None,
    hours: float,
    output: Path,
    work: Path,
    cache: Path | None = None,
) -> Adapted:
    """Without a `converter`, the lists must already hold conversions whose method is `name`."""
    _require_adaptable(base, output)
    cohort = read_cohort(lists.cohort) if lists.cohort else []
    fitted, held_out = _speakers(lists, name, converted=converter is None)
    caution = session_note(each for _, speakers in held_out for each in speakers)
    prepare_output(output)
    work.mkdir(0o700, parents=True, exist_ok=True)  # it will hold people's voices
    if converter:  # the held-out calls go first, so that a fault in their lists shows early
        held_out = [(source, _with_calls(each, converter)) for source, each in held_out]
        fitted = read_speakers(converter.for_fitting(fitted, hours), name)

    encoder, heads = load_networks(base)
    assert heads
    pack(encoder.network)
    heads.features = features = Features(work / "features")
    examples = examples_of(fitted, encoder, heads, hours)
    adaptation = fit_adaptation(examples, heads)

    listener = Listener(base, Encodings(encoder), features, cache or work / "voiceprints")
    with draft_for(output) as draft, TemporaryDirectory(dir=work) as scratch:
        model, corpora, measured = _save(base, adaptation, name, draft), [], []
        for number, (source, speakers) in enumerate(held_out):
            folder = Path(scratch, str(number))
            entries = list(entries_of(speakers, name, folder))
            before, after = (listener.corpus(each, source, entries) for each in (base, model))
            corpora.append(after)
            measured.append((source, changes(before, after, name, folder)))
        fillers = listener.corpus(model, lists.cohort.name, cohort) if lists.cohort else None
        require_recognised(corpora, name)
        own = [each.where(lambda e: e.method == name or not e.disguised) for each in corpora]
        fit = fit_calibration(own, fillers, load_calibration(base), adapted=True)
        save_calibration(fit.calibration, model.calibration)
        notes = [left.reason for corpus in corpora for left in corpus.left_out]
        notes += [note for _, each in measured for change in each if (note := change.warning)]
        notes += [caution] if caution else []
        card = adapted_card(model, base, name, examples, measured, caution)
        (draft / CARD).write_text(card, "utf-8")
    return Adapted(open_model(output), measured, notes)


def _require_adaptable(base: Model, output: Path) -> None:
    if not (base.engine == "trident" and base.hears_disguise and base.settings.get("heads")):
        raise TrainingError(
            f"{base.name} can't be adapted: that needs a Trident model that hears pronunciation "
            "and disguise. Choose another --model."
        )
    if base.adapted:
        raise TrainingError(f"{base.name} is already adapted. Start from the model it was made of.")
    load_calibration(base)  # other calls keep it, so a base without one is refused now
    if output.resolve() == base.folder.resolve():
        raise TrainingError(f"{output} holds the model to adapt. Choose another --output folder.")


def _speakers(lists: Lists, name: str, converted: bool) -> tuple[list[Speaker], _HeldOut]:
    """Those to fit on, and the held-out ones."""
    fitted = read_speakers(lists.fitting, name)
    if converted and not any(each.pairs for each in fitted):
        methods = sorted({entry.method for each in fitted for entry in each.others} - {""})
        raise ListError(
            f"{lists.fitting} has no conversion by '{name}' that shares its utterance with a "
            "genuine row. Give --command, or a list that `trident convert` wrote with this --name."
            + (f" Its methods are: {', '.join(methods[:10])}." if methods else "")
        )
    for path in lists.validation:
        read_list(path)  # refuses one without references and probes
    held_out = [(path.name, read_speakers(path, name)) for path in lists.validation]
    if not held_out:
        fitted, chosen = hold_out(fitted)
        held_out = [(lists.fitting.name, chosen)]
    require_enough(fitted, [each for _, speakers in held_out for each in speakers], converted)
    return fitted, held_out


def _with_calls(speakers: list[Speaker], converter: Converter) -> list[Speaker]:
    listing, others = (
        converter.for_measuring(speakers, _CALLS),
        {s.name: s.others for s in speakers},
    )
    return [replace(s, others=others[s.name]) for s in read_speakers(listing, converter.name)]


def _save(base: Model, adaptation: Adaptation, name: str, folder: Path) -> Model:
    """The base model's weights as they are, and the adaptation's beside them."""
    weights = load_file(base.weights)
    weights |= {
        f"{PREFIX}adaptation.{k}": v.contiguous() for k, v in adaptation.state_dict().items()
    }
    settings = base.settings | {
        "heads": base.settings["heads"] | {"adapted": True},
        "adapted_family": ADAPTED,
        "converters_seen": sorted({*base.settings.get("converters_seen", ()), name}),
    }
    facts = metadata(f"{base.name}, adapted to {name}", base.engine, base.dimension, True, settings)
    (folder / WEIGHTS).write_bytes(save(weights, facts))  # `save_file` lets only its owner read
    return replace(open_model(folder), synthetic_voices=base.synthetic_voices)
