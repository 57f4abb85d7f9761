"""The shards of a training run, each made when it is first needed and kept for a rerun.

`speech` holds the lists of genuine audio. `brought` holds the lists that contain converted audio,
with their genuine rows, which share its recording conditions. Without lists of the first kind,
those rows make `speech` too. Each converter family has a shard of its name, and `coded` is genuine
speech through codecs.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cached_property, partial
from itertools import chain
from pathlib import Path

from tqdm import tqdm

from models.diarisation.vad import SpeechDetector
from models.drafts import replacing
from models.errors import TrainingError
from models.training.checks import require_files
from models.training.converters.families import CODED, FAMILIES, Converters, made_speech
from models.training.data.batches import Batches, Classes, classes_of
from models.training.data.clips import WholeClips
from models.training.data.mixes import Kind, check_mix, matching, without_empty_shares
from models.training.processes import Process
from models.training.recipe import Recipe, Stage
from models.training.speech import lists as speech_lists
from models.training.speech.shard import GENUINE, Label, Piece, Shard, Take
from models.trials.rows import folded

SPEECH, BROUGHT, NOISES, ROOMS = "speech", "brought", "noise", "rir"
_INPUTS = "inputs.json"
_TOO_FEW = "Training needs a list of genuine speech by two or more speakers."


class Dataset:
    def __init__(
        self, lists: Sequence[Path], recipe: Recipe, folder: Path, process: Process
    ) -> None:
        if unknown := set(recipe.hours) - {CODED, *FAMILIES}:
            raise TrainingError(f"The recipe's hours name {min(unknown)}, which isn't a family.")
        self._recipe, self._folder, self._process = recipe, folder, process
        spellings: dict[str, str] = {}
        self._lists = {
            role: [self._read(path, role, spellings) for path in lists]
            for role in ("train", NOISES, ROOMS)
        }
        self._genuine, listed = _divided(self._lists["train"])
        self._brought = [_without_utterances(clips) for clips in listed]
        self.converters = Converters(partial(self._made, SPEECH), folder, recipe.converter_steps)
        genuine = self._genuine = [_without_utterances(clips) for clips in self._genuine]
        self.clips = WholeClips(genuine, listed, recipe.clips, folder, self.converters)
        # The three-branch network also trains on the families that are made only as whole clips.
        self._whole = sorted(set(recipe.clips.hours) & set(FAMILIES) - set(recipe.hours))
        self._ours = [*recipe.hours, *self._whole]
        self._kinds = _made_kinds(self._ours) | {(SPEECH, GENUINE)}
        self._kinds |= {(BROUGHT, label.family) for clips in self._brought for label in clips}
        if process.is_main:
            self._check_lists(lists)
            self._check_stages()
            self._claim_folder(lists)

    def _read(self, path: Path, role: str, spellings: dict[str, str]) -> speech_lists.PathsByLabel:
        clips = speech_lists.read_clips(path, role, self._recipe.families, spellings)
        left_out = set(map(folded, self._recipe.leave_out))
        return {label: own for label, own in clips.items() if folded(label.speaker) not in left_out}

    def _check_lists(self, lists: Sequence[Path]) -> None:
        # Once the shards are prepared, a run can resume without the lists' recordings.
        prepared = all(self._prepared(name) for name in (SPEECH, BROUGHT, NOISES, ROOMS))
        for listing, *roles in zip(lists, *self._lists.values(), strict=True):
            paths = [path for clips in roles for own in clips.values() for path in own]
            if not paths:
                raise TrainingError(
                    f"{listing} has no row to train on. A row's role must be empty, or 'train', "
                    f"'{NOISES}' or '{ROOMS}'."
                )
            if not prepared:
                require_files(str(listing), paths)
        if _speaker_count(self._genuine) < 2:
            raise TrainingError(_TOO_FEW)

    def _check_stages(self) -> None:
        listed = {(SPEECH, GENUINE), (BROUGHT, GENUINE), (BROUGHT, "")}
        families = {*FAMILIES, *self._recipe.families, *(family for _, family in self._kinds)}
        known = listed | _made_kinds((CODED, *FAMILIES))
        for number, stage in enumerate(self._recipe.stages, 1):
            if unknown := set(stage.without) - families:
                names = ", ".join(sorted(families - {GENUINE}))
                raise TrainingError(f"The recipe leaves out '{min(unknown)}', not one of {names}.")
            check_mix(stage, known, listed | self._kinds)
            if empty := sorted(set(stage.mix) - set(without_empty_shares(stage, self._kinds).mix)):
                tqdm.write(f"Stage {number} has no speech for {', '.join(empty)}; it goes without.")

    def _prepared(self, name: str) -> bool:
        return Shard.exists(self._folder / "shards" / name)

    def _claim_folder(self, lists: Sequence[Path]) -> None:
        """Record this run's inputs, and refuse a folder whose shards were made from others."""
        recipe = self._recipe
        inputs = {
            "lists": [hashlib.sha256(path.read_bytes()).hexdigest() for path in lists],
            "families": recipe.families,
            "longest_take_s": recipe.longest_take_s,
            "converter_steps": recipe.converter_steps,
            "seed": recipe.seed,
        } | {f"hours of {name}": hours for name, hours in recipe.hours.items()}
        path = self._folder / _INPUTS
        begun = path.exists() and any(map(self._prepared, (SPEECH, BROUGHT, NOISES, ROOMS)))
        earlier = json.loads(path.read_text("utf-8")) if begun else {}
        unmade = {f"hours of {name}" for name in recipe.hours if not self._prepared(name)}
        for name, value in inputs.items():
            if name not in unmade and earlier.get(name, value) != value:
                raise TrainingError(
                    f"{self._folder} holds audio prepared with other {name}. "
                    "Choose another --work folder, or undo the change to resume."
                )
        self._folder.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            draft.write_text(json.dumps(earlier | inputs), "utf-8")

    @property
    def paths(self) -> Iterator[Path]:
        """The lists' recordings of speech."""
        return (path for clips in self._lists["train"] for own in clips.values() for path in own)

    @property
    def speakers(self) -> set[str]:
        """Everyone whom the lists name as speaking."""
        return {label.speaker for clips in self._lists["train"] for label in clips}

    @property
    def methods(self) -> list[str]:
        """The converters that are trained on: the lists' by name, and ours by family."""
        listed = {
            take.label.session for take in self.takes(BROUGHT) if take.label.family != GENUINE
        }
        return sorted(listed | {name for name in FAMILIES if name in self._used})

    @cached_property
    def _used(self) -> set[str]:
        """The shards of the lists, and those of ours that some stage draws from."""
        return {SPEECH, BROUGHT} | {
            shard
            for stage in self._recipe.stages
            for key in stage.mix
            for shard, family in matching(key, self._kinds)
            if family not in stage.without
        }

    def trains_on(self, label: Label) -> bool:
        """False for a family that every stage leaves out."""
        return any(label.family not in stage.without for stage in self._recipe.stages)

    @cached_property
    def classes(self) -> Classes:
        shards = {name: self.shard(name) for name in (SPEECH, BROUGHT)}
        if len({take.label.speaker for take in shards[SPEECH].takes}) < 2:
            raise TrainingError(
                f"{_TOO_FEW} Fewer have a second of readable speech. Mend the list, and choose "
                "another --work folder."
            )
        return classes_of(shards, set(self._ours) - {CODED})

    def batches(self, stage: Stage, seed: tuple[int, ...]) -> Batches:
        stage = without_empty_shares(stage, self._kinds)
        patterns = [pattern.partition(":")[0] for key in stage.mix for pattern in key.split()]
        names = [SPEECH, BROUGHT, *self._ours]
        shards = {n: self.shard(n) for n in names if any(fnmatchcase(n, p) for p in patterns)}
        rooms, noises = (s if s.takes else None for s in map(self.shard, (ROOMS, NOISES)))
        return Batches(shards, rooms, noises, self.classes, stage, seed, self._recipe.size.mel())

    def shard(self, name: str) -> Shard:
        """The main process makes it while the others wait, so all must ask in the same order."""
        if self._process.is_main:
            self._made(name)
        self._process.wait_for_all()
        return self._made(name)

    def takes(self, name: str) -> list[Take]:
        """The shard's takes that are trained on. It is empty for a shard that no stage uses."""
        takes = self._made(name).takes if name in self._used else []
        return [take for take in takes if self.trains_on(take.label)]

    def _made(self, name: str) -> Shard:
        if name in self._whole:
            return self.clips.shard(name)
        path = self._folder / "shards" / name
        if not Shard.exists(path):
            Shard.write(path, self._contents(name))
        return Shard(path)

    def _contents(self, name: str) -> Iterator[Piece]:
        if name in (NOISES, ROOMS):
            return chain.from_iterable(map(speech_lists.sounds, self._lists[name]))
        if name in (SPEECH, BROUGHT):
            lists = self._genuine if name == SPEECH else self._brought
            longest_s, detector = self._recipe.longest_take_s, SpeechDetector()
            takes = (
                take for clips in lists for take in speech_lists.takes(clips, longest_s, detector)
            )
            return iter(tqdm(takes, name, unit="take", mininterval=5))
        hours = self._recipe.hours[name]
        return made_speech(name, hours, self._made(SPEECH), self.converters, self._recipe.seed)


def _divided(
    lists: Sequence[speech_lists.PathsByLabel],
) -> tuple[list[speech_lists.PathsByLabel], list[speech_lists.PathsByLabel]]:
    """What goes into `speech`, and into `brought`."""
    genuine = [clips for clips in lists if all(label.family == GENUINE for label in clips)]
    brought = [clips for clips in lists if any(label.family != GENUINE for label in clips)]
    if _speaker_count(genuine) < 2:
        genuine = [{k: v for k, v in clips.items() if k.family == GENUINE} for clips in lists]
    return genuine, brought


def _without_utterances(clips: speech_lists.PathsByLabel) -> speech_lists.PathsByLabel:
    """Each session's recordings under one label, so that they are joined into one take."""
    joined: dict[Label, list[Path]] = defaultdict(list)
    for label, paths in clips.items():
        joined[replace(label, utterance="")] += paths
    return joined


def _speaker_count(lists: Sequence[speech_lists.PathsByLabel]) -> int:
    return len({label.speaker for clips in lists for label in clips})


def _made_kinds(names: Iterable[str]) -> set[Kind]:
    return {(name, GENUINE if name == CODED else name) for name in names}


def converters_of(folder: Path) -> Converters:
    """The converters of the training run whose work folder this is."""
    speech = folder / "shards" / SPEECH
    if not Shard.exists(speech):
        raise TrainingError(f"{folder} isn't the --work folder of a training run.")
    steps = json.loads((folder / _INPUTS).read_text("utf-8"))["converter_steps"]
    return Converters(partial(Shard, speech), folder, steps)
