"""The model card of a training run."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence

from models.evaluation.figures import evaluate
from models.evaluation.markdown import markdown_table
from models.evaluation.percentages import percent_cell, percent_with_interval
from models.model import CARD, Model
from models.training.checks import named_among
from models.training.data.dataset import BROUGHT, SPEECH, Dataset
from models.training.recipe import Recipe, read_recipe
from models.training.speech.shard import GENUINE, Takes, seconds_of
from models.trials.corpus import Corpus
from models.trials.scores import Trials
from models.voiceprint import UNKNOWN_FAMILY

# The start of the SHA-256 of the bundled model's training speakers, sorted and one to a line.
_BUNDLED_SPEAKERS = "d43dde70c4a682a8"
_LIMITS = """\
- A score is an investigative lead, never an identification.
- The figures hold for speech like that of the lists. Other languages, lines and converters differ,
  so validate on your own recordings.
- Recovery is weakest on converters that training didn't hear. A miss on a disguised call clears
  nobody.
- The probability of disguise assumes that one call in four is disguised. The family is a best
  guess."""


def model_card(
    model: Model,
    recipe: Recipe,
    dataset: Dataset,
    corpora: Sequence[Corpus],
    detection: Mapping[str, float | None],
    guesses: Sequence[tuple[str, str]] = (),
    start: Model | None = None,
) -> str:
    crops = sum(stage.steps * stage.batch for stage in recipe.stages)
    sections = [
        f"# {model.name}",
        f"SHA-256 of the weights: `{model.sha256}`",
        "Trident's three-branch network, beside the bundled GE2E. It was trained for "
        f"{sum(stage.steps for stage in recipe.stages):,} steps, on {crops:,} crops a process.",
        _start(start) if start else "",
        "## Training speech",
        "Net speech, after silences were removed.",
        markdown_table(["Speech", "Speakers", "Hours"], _speech_rows(recipe, dataset)),
        dataset.left_out,
        _about_audio(recipe, dataset),
        _imitations(dataset, corpora),
        "## Figures",
        _figures(corpora) if corpora else "None: no validation list was given.",
        _detection(detection),
        _families(guesses),
        "## Limits",
        _LIMITS,
        base_card(start) if start else "",
    ]
    return "\n\n".join(filter(None, sections)) + "\n"


def base_card(base: Model) -> str:
    """The end of the card of a model that was made from `base`. It credits what they share."""
    path = base.folder / CARD
    return f"# The base model's card\n\n{path.read_text('utf-8').strip()}" if path.exists() else ""


def _start(start: Model) -> str:
    return (
        f"The network began as that of {start.name} (`{start.sha256}`). Nothing checks that the "
        "validation speakers took no part in that model's training."
    )


def _about_audio(recipe: Recipe, dataset: Dataset) -> str:
    """The recipe's `card`, unless a lab has inherited the bundled text for other speakers."""
    digest = hashlib.sha256("\n".join(sorted(dataset.speakers)).encode()).hexdigest()
    if recipe.card == read_recipe("compact").card and not digest.startswith(_BUNDLED_SPEAKERS):
        return (
            "The origin and licences of this audio aren't recorded. A recipe's `card` gives them."
        )
    return recipe.card.strip()


def _imitations(dataset: Dataset, corpora: Sequence[Corpus]) -> str:
    suspects = {name for corpus in corpora for name in corpus.suspects}
    imitated = named_among(suspects, dataset.takes(BROUGHT).distinct("imitated"))
    if not imitated:
        return ""
    return (
        f"Converted training clips imitate {len(imitated)} of the validation lists' speakers. The "
        "network has learnt\nto look past imitations of their voices, which may bias the figures "
        "of their lists."
    )


def _speech_rows(recipe: Recipe, dataset: Dataset) -> list[list[str]]:
    groups: dict[str, list[Takes]] = defaultdict(list)
    speech, brought = dataset.takes(SPEECH), dataset.takes(BROUGHT)
    genuine = [speech]
    if not dataset.speech_repeats_brought:
        genuine.append(brought.where("family", GENUINE.__eq__))
    for takes in genuine:
        for speaker, own in takes.by_speaker().items():
            corpus, named, _ = speaker.partition("/")
            groups[f"Genuine, {corpus}" if named else "Genuine"].append(own)
    groups["Converted by others"].append(brought.where("family", GENUINE.__ne__))
    groups = dict(sorted(groups.items()))
    for name in dict.fromkeys((*recipe.hours, *recipe.clips.hours)):
        # A family that is made only as whole clips has its first draw among those, below.
        drawn = [own for own in dataset.draws(name) if own != name or name in recipe.hours]
        groups[f"Made here, {name}"] = [dataset.takes(own) for own in drawn]
    groups |= {f"Whole clips, {n}": [dataset.clips.shard(n).takes] for n in recipe.clips.hours}
    return [
        [
            name,
            f"{len({speaker for takes in group for speaker in takes.distinct('speaker')}):,}",
            f"{sum(map(seconds_of, group)) / 3600:.2f}",
        ]
        for name, group in groups.items()
        if any(group)
    ]


def _figures(corpora: Sequence[Corpus]) -> str:
    rows = [
        [
            corpus.name,
            name,
            str(f.probes),
            *(percent_with_interval(r.value, r.interval) for r in (f.eer, f.top1)),
        ]
        for corpus in corpora
        for name, f in evaluate(Trials.of(corpus)).conditions.items()
    ]
    table = markdown_table(["List", "Condition", "Probes", "EER", "Top-1"], rows)
    return (
        f"As `trident evaluate` gives them: percent, with 95% intervals over speakers.\n\n{table}"
    )


def _detection(eers: Mapping[str, float | None]) -> str:
    if not eers:
        return ""
    table = markdown_table(
        ["Disguise", "Detection EER"], ([k, percent_cell(v)] for k, v in eers.items())
    )
    return f"Against the undisguised probes of all lists, cross-validated by speaker:\n\n{table}"


def _families(guesses: Sequence[tuple[str, str]]) -> str:
    """A table of `guesses`: the true and the guessed family of each disguised probe."""
    if not guesses:
        return ""
    rows = []
    for family in sorted({true for true, _ in guesses}):
        named = [name for true, name in guesses if true == family]
        right, unknown = named.count(family), named.count(UNKNOWN_FAMILY)
        rows.append([family, len(named), right, len(named) - right - unknown, unknown])
    table = markdown_table(["Family", "Probes", "Named", "Named wrongly", "Unknown"], rows)
    return f"The likely family, against the one that the recipe gives each method:\n\n{table}"
