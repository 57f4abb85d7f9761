"""A recipe: everything but the audio that decides what a training run produces."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from models.engines.trident import Blend
from models.errors import TrainingError
from models.network.trident import SIZES, Size
from models.training.augment import Augmentation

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
    imitated_margin: float = field(default=0.0, repr=False)
    without: Sequence[str] = field(default=(), repr=False)  # families left out, ours and a list's

    def fingerprint(self) -> str:
        """Names its checkpoint. A setting left unused must not rename those of earlier releases."""
        return "".join(repr(part) for part in (self, self.imitated_margin, self.without) if part)


@dataclass(frozen=True)
class Recipe:
    name: str
    size: Size
    stages: tuple[Stage, ...]
    blend: Blend = field(default_factory=Blend)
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
        table = _table(name_or_path)
        size = replace(SIZES[table.pop("size")], **table.pop("network", {}))
        shared = table.pop("every_stage", {})
        stages = tuple(_stage(shared | stage) for stage in table.pop("stage"))
        blend = Blend(**table.pop("blend", {}))
        return Recipe(size=size, stages=stages, blend=blend, **table)
    except OSError as error:
        names = ", ".join(sorted(path.stem for path in BUNDLED.glob("*.toml")))
        raise TrainingError(f"Can't read {error.filename}. Bundled recipes: {names}.") from None
    except KeyError as error:
        raise TrainingError(f"Recipe {name_or_path}: {error} is missing or unknown.") from None
    except (TypeError, ValueError) as error:
        raise TrainingError(f"Recipe {name_or_path}: {error}.") from None


def _table(name_or_path: str) -> dict:
    bundled = BUNDLED / f"{name_or_path}.toml"
    path = bundled if bundled.exists() else Path(name_or_path)
    table = tomllib.loads(path.read_text("utf-8-sig"))
    return _table(table.pop("extends")) | table if "extends" in table else table


def _stage(table: dict) -> Stage:
    stage = Stage(augmentation=Augmentation(**table.pop("augmentation", {})), **table)
    if stage.optimiser not in ("muon", "adam"):
        raise ValueError(f"the optimiser is 'muon' or 'adam', not '{stage.optimiser}'")
    if stage.steps < 1 or stage.batch < 2:
        raise ValueError("a stage needs at least one step and a batch of two")
    return stage
