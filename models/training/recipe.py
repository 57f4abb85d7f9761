"""A recipe: everything but the audio that decides what a training run produces."""

import json
import math
import tomllib
from collections.abc import Sequence
from dataclasses import asdict, field
from pathlib import Path
from typing import Annotated, Literal

from pydantic import (
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveInt,
    TypeAdapter,
    ValidationError,
)
from pydantic.dataclasses import dataclass

from models.engines.blend import Blend
from models.errors import TrainingError
from models.network.pronunciation import PronunciationSize
from models.network.trident import SIZES, Size
from models.training.speech.augment import Augmentation

BUNDLED = Path(__file__).parent / "recipes"

_CHECKED = ConfigDict(extra="forbid", validate_by_name=True)
_Amounts = dict[str, NonNegativeFloat]


@dataclass(frozen=True, config=_CHECKED)
class Stage:
    steps: PositiveInt
    mix: _Amounts  # patterns of "shard:genuine" or "shard:converted", to their share
    batch: Annotated[int, Field(ge=2)] = 96  # for each process
    crop_frames: PositiveInt = 200
    optimiser: Literal["muon", "adam"] = "muon"  # for the hidden matrices; the paper's is Adam
    learning_rate: NonNegativeFloat = 2e-3
    whisper_learning_rate: NonNegativeFloat = 0.0  # 0 freezes those layers
    weight_decay: NonNegativeFloat = 0.05
    warm_up: NonNegativeFloat = 0.03  # the share of the steps over which the rate rises
    cool_down: NonNegativeFloat = 0.6  # and over which it falls
    margin: NonNegativeFloat = 0.2  # the additive angular margin
    margin_warm_up: NonNegativeFloat = 0.0  # the share of the steps over which the margin rises
    auxiliary: NonNegativeFloat = 0.25  # the share of converted clips that get the auxiliary input
    emphasis: _Amounts = field(default_factory=dict)  # patterns of speakers, to a weight
    augmentation: Augmentation = field(default_factory=Augmentation)
    # A further margin, as a cosine, between the source branch's embedding and the imitated speaker.
    imitated_margin: NonNegativeFloat = 0.0
    cosine_weight: NonNegativeFloat = 0.1  # of the paper's cosine loss
    without: Sequence[str] = ()  # families left out, ours and a list's
    conversions: NonNegativeInt = 0  # each number has its own shards of our conversions and `coded`
    # The share of the genuine crops that are converted as they are drawn. Those that went through
    # one of our lines stay genuine.
    fresh: Annotated[float, Field(ge=0, lt=1)] = 0.0

    def __post_init__(self) -> None:
        if not any(self.mix.values()):
            raise ValueError("a stage needs a mix with a share above 0")
        if self.fresh and self.crop_frames % 2:
            raise ValueError("fresh conversions need an even number of crop_frames")


@dataclass(frozen=True, config=_CHECKED)
class FreshConverter:
    """The converter behind a stage's `fresh`. It learns from the first such stage's mix."""

    steps: PositiveInt = 1500
    batch: Annotated[int, Field(ge=2)] = 96  # crops of 2 s
    width: PositiveInt = 384


@dataclass(frozen=True, config=_CHECKED)
class ClipAmounts:
    """How much to make of each shard of whole clips, which `data.clips` describes."""

    # By pattern of speakers: the fewest seconds that one must have, and the most that are used.
    seconds: dict[str, tuple[float, float]] = field(default_factory=lambda: {"*": (8.0, 40.0)})
    hours: _Amounts = field(default_factory=dict)  # of each shard but `listed` and `natural`
    # How much of `natural` is used, besides the clips that have a copy.
    natural_hours: NonNegativeFloat = 10.0
    listed_rows: PositiveInt = 4000  # the most that go into `listed`


@dataclass(frozen=True, config=_CHECKED)
class Recipe:
    name: str
    size: Size
    stages: Annotated[tuple[Stage, ...], Field(alias="stage", min_length=1)]
    blend: Blend = field(default_factory=Blend)
    pronunciation: PronunciationSize | None = None  # None gives a model with timbre alone
    clips: ClipAmounts = field(default_factory=ClipAmounts)
    leave_out: Sequence[str] = ()  # speakers of the lists who must not be trained on
    seed: int = 0
    compile: bool = False  # with torch.compile, which needs a C++ compiler
    checkpoint_steps: PositiveInt = 200
    longest_take_s: NonNegativeFloat = math.inf  # how much of each session is read
    hours: _Amounts = field(default_factory=dict)  # to make, by converter family or as `coded`
    converter_steps: PositiveInt = 1500
    fresh_converter: FreshConverter = field(default_factory=FreshConverter)
    families: dict[str, list[str]] = field(default_factory=dict)  # patterns of a list's methods
    card: str = ""  # Markdown about the data, for the model card

    def __post_init__(self) -> None:
        if self.size.scale < 1 or self.size.channels % self.size.scale:
            raise ValueError(f"the network's channels must divide by its scale, {self.size.scale}")


def read_recipe(name_or_path: str) -> Recipe:
    """A bundled recipe by name, or a TOML file. `extends` names one whose values it overrides."""
    try:
        # Strict validation refuses a number in quotes, and takes tables for records only as JSON.
        text = json.dumps(_expanded(_table(name_or_path)), default=str)
        return TypeAdapter(Recipe).validate_json(text, strict=True)
    except OSError as error:
        names = ", ".join(sorted(path.stem for path in BUNDLED.glob("*.toml")))
        raise TrainingError(f"Can't read {error.filename}. Bundled recipes: {names}.") from None
    except ValidationError as error:
        fault = error.errors()[0]
        where = " ".join(str(key + 1 if isinstance(key, int) else key) for key in fault["loc"])
        raise TrainingError(f"Recipe {name_or_path}: {where}: {fault['msg']}.") from None
    except (TypeError, ValueError) as error:
        raise TrainingError(f"Recipe {name_or_path}: {error}.") from None


def _table(name_or_path: str, children: tuple[Path, ...] = ()) -> dict:
    """A recipe's table, merged into that of any recipe which it extends.

    `children` are the recipes that extend this one, which is looked for beside the last of them.
    """
    beside = [child.parent / name_or_path for child in children[-1:]]
    places = (BUNDLED / f"{name_or_path}.toml", *beside)
    path = next((place for place in places if place.is_file()), Path(name_or_path))
    if path.resolve() in children:
        raise ValueError(f"{path} extends itself")
    table = tomllib.loads(path.read_text("utf-8-sig"))
    if "extends" not in table:
        return table
    return _table(str(table.pop("extends")), (*children, path.resolve())) | table


def _expanded(table: dict) -> dict:
    """With `size` and `network` as one table, and `every_stage` and `steps` in the stages."""
    if table.get("size") not in tuple(SIZES):
        raise ValueError(f"it needs a size that is {' or '.join(map(repr, SIZES))}")
    if not isinstance(table.get("stage"), list):
        raise ValueError("it needs stages, each under the heading [[stage]]")
    network, shared = table.pop("network", {}), table.pop("every_stage", {})
    if table.get("pronunciation") is False:  # TOML has no None
        del table["pronunciation"]
    stages = [shared | stage for stage in table["stage"]]
    if (steps := table.pop("steps", None)) is not None:
        if not isinstance(steps, list) or len(steps) != len(stages):
            raise ValueError(f"its steps must list one number for each of {len(stages)} stages")
        stages = [stage | {"steps": own} for stage, own in zip(stages, steps, strict=True)]
    return table | {
        "size": asdict(SIZES[table["size"]]) | network,
        "stage": stages,
    }
