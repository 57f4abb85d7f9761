"""A recipe: everything but the audio that decides what a training run produces."""

import math
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from models.engines.blend import Blend
from models.errors import TrainingError
from models.network.trident import SIZES, Size
from models.training.augment import Augmentation
from models.training.settings import checked

BUNDLED = Path(__file__).parent / "recipes"


@dataclass(frozen=True)
class Stage:
    steps: int
    mix: dict[str, float]  # patterns of "shard:genuine" or "shard:converted", to their share
    batch: int = 96  # for each process
    crop_frames: int = 200
    optimiser: str = "muon"  # for the hidden matrices; or "adam", as in the paper
    learning_rate: float = 2e-3
    whisper_learning_rate: float = 0.0  # 0 freezes those layers
    weight_decay: float = 0.05
    warm_up: float = 0.03  # the shares of the steps over which the rate rises and falls
    cool_down: float = 0.6
    margin: float = 0.2
    margin_warm_up: float = 0.0
    auxiliary: float = 0.25  # the share of converted clips that get the auxiliary input
    emphasis: dict[str, float] = field(default_factory=dict)  # patterns of speakers, to a weight
    augmentation: Augmentation = field(default_factory=Augmentation)
    # How much further than other speakers the source branch must keep the imitated one, as a cosine
    imitated_margin: float = 0.0
    without: Sequence[str] = ()  # families left out, ours and a list's


@dataclass(frozen=True)
class Amounts:
    """How much to make of each shard of whole clips."""

    # By pattern of speakers: the fewest seconds that one must have, and the most that are used.
    seconds: dict[str, list[float]] = field(default_factory=lambda: {"*": [8.0, 40.0]})
    hours: dict[str, float] = field(default_factory=dict)  # by any shard but the first two
    natural_hours: float = math.inf  # of `natural` are fitted to, besides those with a copy


@dataclass(frozen=True)
class Recipe:
    name: str
    size: Size
    stages: tuple[Stage, ...]
    blend: Blend = field(default_factory=Blend)
    clips: Amounts = field(default_factory=Amounts)
    leave_out: Sequence[str] = ()  # speakers of the lists who must not be trained on
    seed: int = 0
    compile: bool = False  # with torch.compile, which needs a C++ compiler
    checkpoint_steps: int = 200
    longest_take_s: float = 240
    hours: dict[str, float] = field(default_factory=dict)  # to make, by converter family or codec
    converter_steps: int = 1500
    families: dict[str, list[str]] = field(default_factory=dict)  # patterns of a list's methods
    card: str = ""  # Markdown about the data, for the model card


def read_recipe(name_or_path: str) -> Recipe:
    """A bundled recipe by name, or a TOML file. `extends` names one whose values it overrides."""
    try:
        return _recipe(_table(name_or_path))
    except OSError as error:
        names = ", ".join(sorted(path.stem for path in BUNDLED.glob("*.toml")))
        raise TrainingError(f"Can't read {error.filename}. Bundled recipes: {names}.") from None
    except (TypeError, ValueError) as error:
        raise TrainingError(f"Recipe {name_or_path}: {error}.") from None


def _table(name_or_path: str, children: tuple[Path, ...] = ()) -> dict:
    """`children` are the recipes that extend it. It is looked for beside the last of them."""
    beside = [child.parent / name_or_path for child in children[-1:]]
    places = (BUNDLED / f"{name_or_path}.toml", *beside)
    path = next((place for place in places if place.is_file()), Path(name_or_path))
    if path.resolve() in children:
        raise ValueError(f"{path} extends itself")
    table = tomllib.loads(path.read_text("utf-8-sig"))
    if "extends" not in table:
        return table
    return _table(str(table.pop("extends")), (*children, path.resolve())) | table


def _recipe(table: dict) -> Recipe:
    size, stages = table.pop("size", None), table.pop("stage", None)
    network, shared, blend = (table.pop(key, {}) for key in ("network", "every_stage", "blend"))
    clips = Amounts(**table.pop("clips", {}))
    if "stages" in table or not stages or not isinstance(stages, list):
        raise ValueError("it needs stages, each under the heading [[stage]]")
    checked(table, Recipe, "the top level")
    if size not in tuple(SIZES) or "name" not in table:
        raise ValueError(f"it needs a name, and a size that is {' or '.join(map(repr, SIZES))}")
    recipe = Recipe(
        size=replace(SIZES[size], **checked(network, Size, "network")),
        stages=tuple(_stage(shared | stage, f"stage {n}") for n, stage in enumerate(stages, 1)),
        blend=Blend(**checked(blend, Blend, "blend", signed=True)),
        clips=clips,
        **table,
    )
    if recipe.checkpoint_steps < 1:
        raise ValueError("checkpoint_steps must be 1 or more")
    if recipe.size.scale < 1 or recipe.size.channels % recipe.size.scale:
        raise ValueError(f"the network's channels must divide by its scale, {recipe.size.scale}")
    if any(not values if key == "offsets" else len(values) != 3 for key, values in blend.items()):
        raise ValueError("a blend has three weights in each list, and one or more offsets")
    return recipe


def _stage(table: dict, where: str) -> Stage:
    chances = checked(table.pop("augmentation", {}), Augmentation, f"{where}'s augmentation")
    checked(table, Stage, where)
    if "steps" not in table or not any(table.get("mix", {}).values()):
        raise ValueError(f"{where} needs steps, and a mix with a share above 0")
    stage = Stage(augmentation=Augmentation(**chances), **table)
    if stage.optimiser not in ("muon", "adam"):
        raise ValueError(f"the optimiser is 'muon' or 'adam', not '{stage.optimiser}'")
    if stage.steps < 1 or stage.batch < 2:
        raise ValueError("a stage needs at least one step and a batch of two")
    return stage
