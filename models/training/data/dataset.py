"""The shards of a training run, each made when it is first needed and kept for a rerun.

`speech` holds the lists of genuine audio. `brought` holds the lists that contain converted audio,
with their genuine rows, which share its recording conditions. Without lists of the first kind,
those rows make `speech` too. Each converter family has a shard of its name, and `coded` is genuine
speech through codecs. A stage with `conversions = 2` draws from `coded-2` instead, and so on.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cached_property, partial
from pathlib import Path

from tqdm import tqdm

from models.drafts import replacing
from models.errors import TrainingError
from models.training.checks import require_files, require_one_name
from models.training.converters.families import CODED, FAMILIES, Converters, write_made_speech
from models.training.data.batches import FRESH_METHODS, Batches, Classes, classes_of
from models.training.data.clips import WholeClips
from models.training.data.mixes import Kind, check_mix, matching, without_empty_shares
from models.training.processes import Process
from models.training.recipe import Recipe, Stage
from models.training.speech import reading
from models.training.speech.corpora import fingerprint
from models.training.speech.lists import NOISES, ROOMS, TRAIN, Rows, read_training_list
from models.training.speech.preparing import write_clips, write_takes
from models.training.speech.shard import GENUINE, LAYOUT, Label, Shard, Takes
from models.training.speech.workers import in_order, one_thread
from models.trials.rows import folded

SPEECH, BROUGHT = "speech", "brought"
_INPUTS = "inputs.json"
_TOO_FEW = "Training needs a list of genuine speech by two or more speakers."


class Dataset:
    def __init__(
        self,
        lists: Sequence[Path],
        recipe: Recipe,
        folder: Path,
        process: Process,
        workers: int = 0,
    ) -> None:
        if unknown := set(recipe.hours) - {CODED, *FAMILIES}:
            raise TrainingError(f"The recipe's hours name {min(unknown)}, which isn't a family.")
        self._recipe, self._folder, self._process = recipe, folder, process
        self._workers = workers
        self._open: dict[str, Shard] = {}
        spellings: dict[str, str] = {}
        read = [read_training_list(path, recipe.families, spellings) for path in lists]
        left_out = set(map(folded, recipe.leave_out))
        kept = [rows.where("speaker", lambda name: folded(name) not in left_out) for rows in read]
        self._lists = {
            role: [rows.where("role", role.__eq__) for rows in kept]
            for role in (TRAIN, NOISES, ROOMS)
        }
        self._genuine, self._brought, self.speech_repeats_brought = _divided(self._lists[TRAIN])
        self.converters = Converters(partial(self._made, SPEECH), folder, recipe.converter_steps)
        self.clips = WholeClips(
            self._genuine, self._brought, recipe.clips, folder, self.converters, workers
        )
        # The three-branch network also trains on the families that are made only as whole clips.
        self._whole = sorted(set(recipe.clips.hours) & set(FAMILIES) - set(recipe.hours))
        self._ours = recipe.hours | {name: recipe.clips.hours[name] for name in self._whole}
        self._kinds = _made_kinds(self._ours) | {(SPEECH, GENUINE)}
        self._kinds |= {(BROUGHT, f) for rows in self._brought for f in rows.distinct("family")}
        if process.is_main:
            self._check_lists(lists)
            self._check_stages()
            self._claim_folder(lists)

    def _check_lists(self, lists: Sequence[Path]) -> None:
        # Once the shards are prepared, a run can resume without the lists' recordings.
        prepared = all(self._prepared(name) for name in (SPEECH, BROUGHT, NOISES, ROOMS))
        for listing, *roles in zip(lists, *self._lists.values(), strict=True):
            if not any(roles):
                raise TrainingError(
                    f"{listing} has no row to train on. A row's role must be empty, or 'train', "
                    f"'{NOISES}' or '{ROOMS}'."
                )
            if not prepared:
                require_files(str(listing), (row.path for rows in roles for row in rows))
        if len(_speakers(self._genuine)) < 2:
            raise TrainingError(_TOO_FEW)
        own = zip(lists, self._lists[TRAIN], strict=True)
        require_one_name(_speakers([rows for path, rows in own if path.is_dir()]), self.speakers)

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
        """Record this run's inputs, and refuse a folder whose shards were begun from others."""
        recipe = self._recipe
        inputs = {
            "layout": LAYOUT,
            "lists": list(map(fingerprint, lists)),
            "leave_out": sorted(recipe.leave_out),
            "families": recipe.families,
            "longest_take_s": recipe.longest_take_s,
            "converter_steps": recipe.converter_steps,
            "seed": recipe.seed,
        } | {f"hours of {name}": hours for name, hours in self._ours.items()}
        path = self._folder / _INPUTS
        begun = partial(Shard.begun, self._folder / "shards")
        earlier = json.loads(path.read_text("utf-8")) if path.exists() else inputs
        if earlier.get("layout") != LAYOUT:
            raise TrainingError(
                f"{self._folder} was prepared by another release. Choose another --work folder."
            )
        earlier = earlier if begun("*") else {}
        unmade = {f"hours of {name}" for name in self._ours if not begun(f"{name}[.-]*")}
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
    def paths(self) -> Iterator[str]:
        """The lists' recordings of speech."""
        return (row.path for rows in self._lists[TRAIN] for row in rows)

    @property
    def speakers(self) -> set[str]:
        """Everyone whom the lists name as speaking."""
        return _speakers(self._lists[TRAIN])

    @property
    def methods(self) -> list[str]:
        """The converters that are trained on: the lists' by name, and ours by family."""
        listed = self.takes(BROUGHT).distinct("method") - {""}
        return sorted(listed | {name for name in FAMILIES if self.draws(name)})

    @property
    def left_out(self) -> str:
        """A sentence on what the recipe's `longest_take_s` kept from being read, if anything."""
        notes = [self._made(name).notes for name in (SPEECH, BROUGHT)]
        files = sum(each.get(reading.LEFT_FILES, 0) for each in notes)
        hours = sum(each.get(reading.LEFT_SECONDS, 0) for each in notes) / 3600
        count = sum(map(len, (*self._genuine, *self._brought)))
        if not files:
            return ""
        return (
            f"The recipe reads {self._recipe.longest_take_s:g} s of each session "
            f"(`longest_take_s`), which leaves out {files:,} of {count:,} files, about "
            f"{hours:,.2f} hours."
        )

    def draws(self, name: str) -> list[str]:
        """The shards of this family, or of `coded`, that some stage draws from."""
        return sorted(
            {
                _drawn(name, stage)
                for stage in self._recipe.stages
                for key in stage.mix
                for shard, family in matching(key, self._kinds)
                if shard == name and family not in stage.without
            }
        )

    def trains_on(self, label: Label) -> bool:
        """False for a family that every stage leaves out."""
        return self._trains_on_family(label.family)

    def _trains_on_family(self, family: str) -> bool:
        return any(family not in stage.without for stage in self._recipe.stages)

    @cached_property
    def classes(self) -> Classes:
        shards = {name: self.shard(name) for name in (SPEECH, BROUGHT)}
        if len(shards[SPEECH].takes.distinct("speaker")) < 2:
            raise TrainingError(
                f"{_TOO_FEW} Fewer have a second of readable speech. Mend the list, and choose "
                "another --work folder."
            )
        if self._process.is_main and self.left_out:
            tqdm.write(f"{self.left_out} Set it to inf to read them all.")
        fresh = FRESH_METHODS if any(stage.fresh for stage in self._recipe.stages) else ()
        return classes_of(shards, {*self._ours, *fresh} - {CODED})

    def batches(self, stage: Stage, seed: tuple[int, ...]) -> Batches:
        stage = without_empty_shares(stage, self._kinds)
        patterns = [pattern.partition(":")[0] for key in stage.mix for pattern in key.split()]
        names = {SPEECH: SPEECH, BROUGHT: BROUGHT} | {n: _drawn(n, stage) for n in self._ours}
        names = {n: own for n, own in names.items() if any(fnmatchcase(n, p) for p in patterns)}
        if self._process.is_main and self._workers:
            self._make_side_by_side([own for name, own in names.items() if name in self._ours])
        shards = {name: self.shard(own) for name, own in names.items()}
        rooms, noises = (s if s.takes else None for s in map(self.shard, (ROOMS, NOISES)))
        return Batches(shards, rooms, noises, self.classes, stage, seed, self._recipe.size.mel())

    def shard(self, name: str) -> Shard:
        """The main process makes it while the others wait, so all must ask in the same order."""
        if self._process.is_main:
            self._made(name)
        self._process.wait_for_all()
        return self._made(name)

    def takes(self, name: str) -> Takes:
        """The shard's takes, without the families that every stage leaves out."""
        return self._made(name).takes.where("family", self._trains_on_family)

    def _made(self, name: str) -> Shard:
        if name in self._whole:
            return self.clips.shard(name)
        if name not in self._open:
            if not self._prepared(name):
                self._make(name)
            self._open[name] = Shard(self._folder / "shards" / name)
        return self._open[name]

    def _make(self, name: str) -> None:
        path = self._folder / "shards" / name
        if name in (NOISES, ROOMS):
            write_clips(path, self._lists[name], reading.each_sound, self._workers)
        elif name in (SPEECH, BROUGHT):
            lists = self._genuine if name == SPEECH else self._brought
            write_takes(path, lists, self._recipe.longest_take_s, self._workers)
        else:
            with one_thread():
                self._conversion(name, self.converters)()

    def _make_side_by_side(self, names: Iterable[str]) -> None:
        """One worker for each of our shards, since a shard's pieces share one random stream."""
        unmade = [name for name in names if name not in self._whole and not self._prepared(name)]
        if len(unmade) > 1:
            self._made(SPEECH)
            jobs = [self._conversion(name, converters_of(self._folder)) for name in unmade]
            list(in_order(jobs, self._workers))

    def _conversion(self, name: str, converters: Converters) -> Callable[[], None]:
        kind, _, draw = name.partition("-")
        path, hours, seed = self._folder / "shards" / name, self._ours[kind], self._recipe.seed
        return partial(write_made_speech, path, kind, hours, converters, seed, int(draw or 0))


def _drawn(name: str, stage: Stage) -> str:
    """The name of the stage's own draw of one of our shards."""
    return f"{name}-{stage.conversions}" if stage.conversions else name


def _divided(lists: Sequence[Rows]) -> tuple[list[Rows], list[Rows], bool]:
    """What goes into `speech` and into `brought`, and whether some rows go into both."""
    brought = [rows for rows in lists if rows.distinct("family") - {GENUINE}]
    genuine = [rows for rows in lists if rows not in brought]
    if len(_speakers(genuine)) < 2:
        return [rows.where("family", GENUINE.__eq__) for rows in lists], brought, True
    return genuine, brought, False


def _speakers(lists: Sequence[Rows]) -> set[str]:
    return {speaker for rows in lists for speaker in rows.distinct("speaker")}


def _made_kinds(names: Iterable[str]) -> set[Kind]:
    return {(name, GENUINE if name == CODED else name) for name in names}


def converters_of(folder: Path) -> Converters:
    """The converters of the training run whose work folder this is."""
    speech = folder / "shards" / SPEECH
    if not Shard.exists(speech):
        raise TrainingError(f"{folder} isn't the --work folder of a training run.")
    steps = json.loads((folder / _INPUTS).read_text("utf-8"))["converter_steps"]
    return Converters(partial(Shard, speech), folder, steps)
