"""The casework that tools/kill_test.py interrupts, and what the workspace must hold afterwards."""

import hashlib
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random
from typing import Any

import soundfile
from sqlalchemy import select

import resources
from app.audit.verify import verify
from app.cases import list_searches, open_case
from app.enrol import enrol
from app.gallery.suspects import find_suspect, list_references, list_suspects
from app.identify import SearchOptions, identify
from app.job import Job
from app.privacy.erasing import erase, plan_erasure
from app.privacy.subjects import suspect_subject
from app.records import Failure, Search
from app.worker.process import EngineProcess
from app.workspace import Workspace
from database.queries import gallery
from database.tables.gallery import TemplateRow
from database.tables.privacy import ErasureRow
from models.analysis import Analysis
from models.audio.decode import decode
from models.model import Model, bundled_model, for_synthetic_voices
from models.units import SAMPLE_RATE, Range

OPERATIONS = ("enrolment", "search", "erasure", "re-embedding")
_VOICES = "abc"
_CLIP_S = 6
_CASE = "Kills"


class Replay(EngineProcess):
    """Gives again what the real model made of each clip. The worker writes nothing anyway."""

    def __init__(self, model: Model, analyses: dict[str, Analysis]) -> None:
        super().__init__(model)
        self._known = analyses

    def analyse(self, path: Any, name: str, *_: Any, **__: Any) -> Analysis:
        with path.open("rb") as file:
            return self._known[file.read()[-3:].decode()]

    def voices(self, path: Any, name: str, *_: Any, **__: Any) -> tuple[Analysis, ...]:
        return (self.analyse(path, name),)

    def odd_turns(self, *_: Any, **__: Any) -> tuple[Range, ...]:
        return ()  # each clip has one voice


class Clips:
    """The demo's voices, analysed once. Clips 1 and 2 of each are references, and 3 is a call."""

    def __init__(self, folder: Path) -> None:
        self.model, self.analyses, self._audio = for_synthetic_voices(bundled_model()), {}, {}
        self._folder, engine = folder, EngineProcess(self.model)
        try:
            for key in (f"{voice}-{number}" for voice in _VOICES for number in (1, 2, 3)):
                samples = decode(resources.FOLDER / f"demo/references/synthetic-{key}.opus")
                wav = io.BytesIO()
                soundfile.write(
                    wav, samples.channels[0][: _CLIP_S * SAMPLE_RATE], SAMPLE_RATE, format="WAV"
                )
                self._audio[key] = wav.getvalue()
                self.analyses[key] = engine.analyse(self.write(key, "clip"), key, Job())
        finally:
            engine.close()

    def write(self, key: str, name: str) -> Path:
        """A file of its own: the name follows the audio, so a search for the name finds both."""
        path = self._folder / f"{name} {key}.wav"
        path.write_bytes(self._audio[key] + f"{name} {key}".encode())
        return path


@dataclass(frozen=True)
class Task:
    run: Callable[[], Any]  # returns its acknowledgement, as JSON
    settle: Callable[[Workspace, Any], None]  # is given that, or None if there was none


@dataclass
class Casework:
    """One workspace, with a ledger of what was acknowledged that is kept outside it."""

    folder: Path
    clips: Clips
    random: Random
    passphrase: Any = None
    suspects: dict[str, tuple[str, set[str]]] = field(default_factory=dict)  # voice, and hashes
    searches: dict[int, Any] = field(default_factory=dict)
    erased: list[str] = field(default_factory=list)
    count: int = 0

    def __post_init__(self) -> None:
        workspace = self.open()
        self.passphrase = workspace.key
        open_case(workspace, _CASE)

    def open(self, model: Model | None = None) -> Workspace:
        engine = Replay(model or self.clips.model, self.clips.analyses)
        return Workspace(self.folder, engine=engine, passphrase=self.passphrase)

    def task(self, operation: str) -> Task:
        """First does, undisturbed, whatever the operation needs."""
        enrolling = operation == "enrolment"
        if len(self.suspects) == (len(_VOICES) if enrolling else 0):
            first = self.task("erasure" if enrolling else "enrolment")
            acknowledged = first.run()
            first.settle(self.open(), acknowledged)
        self.count += 1
        if enrolling:
            return self._enrolment()
        if operation == "erasure":
            return self._erasure()
        # The same weights under a new hash: every reference must be embedded again.
        new = hashlib.sha256(str(self.count).encode()).hexdigest()
        model = self.clips.model
        return self._search(model if operation == "search" else replace(model, sha256=new))

    def faults(self, workspace: Workspace) -> Iterator[str]:
        yield from (damage.text for damage in verify(workspace).damages)
        held = {each.name: _hashes(workspace, each.id) for each in list_suspects(workspace)}
        if held != {name: hashes for name, (_, hashes) in self.suspects.items()}:
            yield f"The gallery holds {held}, and should hold {self.suspects}."
        stored = {each.id: _facts(each) for each in _asked_for(workspace)}
        if stored != self.searches:
            yield f"The searches are {stored}, and should be {self.searches}."
        raw = self._raw()
        yield from (f"{name} is in the raw bytes." for name in self.erased if name.encode() in raw)
        if left := workspace.store.evidence.staged_files():
            yield f"Staged copies were left: {left}."
        with workspace.store.reading() as session:
            if session.scalar(select(ErasureRow).filter_by(finished_at=None)):
                yield "An erasure was left unfinished."

    def _raw(self) -> bytes:
        return b"".join(path.read_bytes() for path in self.folder.rglob("*") if path.is_file())

    def _enrolment(self) -> Task:
        taken = {voice for voice, _ in self.suspects.values()}
        voice, name = self.random.choice(sorted(set(_VOICES) - taken)), f"person{self.count:05}x"
        paths = [self.clips.write(f"{voice}-{number}", name) for number in (1, 2)]

        def settle(workspace: Workspace, acknowledged: Any) -> None:
            if acknowledged or list_suspects(workspace, name):  # then it must be there whole
                self.suspects[name] = voice, set(map(_sha256, paths))

        return Task(lambda: len(enrol(self.open(), name, paths).added), settle)

    def _search(self, model: Model) -> Task:
        path = self.clips.write(f"{self.random.choice(_VOICES)}-3", f"call{self.count}")

        def run() -> Any:
            found = identify(self.open(model), path, SearchOptions(_CASE))
            assert not isinstance(found, Failure), found
            return found.id, _facts(found)

        def settle(workspace: Workspace, acknowledged: Any) -> None:
            if acknowledged:
                self.searches[acknowledged[0]] = acknowledged[1]
                assert len(acknowledged[1]["scores"]) == len(self.suspects), "one was overlooked"
                return
            for each in _asked_for(workspace):  # stored, but killed before it said so
                if each.recording.sha256 == _sha256(path):
                    self.searches[each.id] = _facts(each)

        return Task(run, settle)

    def _erasure(self) -> Task:
        name, workspace = self.random.choice(sorted(self.suspects)), self.open()
        suspect = find_suspect(workspace, name)
        with workspace.store.reading() as session:
            vectors = session.scalars(select(TemplateRow.vector).filter_by(suspect_id=suspect.id))
            clips = [r.analysis.voiceprint for r in gallery.references(session, suspect.id)]
            pieces = [piece for blob in (*vectors, *clips) if blob for piece in _pieces(blob)]

        def run() -> bool:
            opened = self.open()
            return bool(erase(opened, plan_erasure(opened, suspect_subject(opened, name))))

        def settle(workspace: Workspace, acknowledged: Any) -> None:
            if acknowledged or not list_suspects(workspace, name):  # then nothing may be left
                self.erased += [name, *self.suspects.pop(name)[1]]
                raw = self._raw()
                assert not any(each in raw for each in pieces), f"a voiceprint of {name} is left"

        return Task(run, settle)


def _asked_for(workspace: Workspace) -> list[Search]:
    """The case's searches, without those that Trident adds after an enrolment."""
    return [s for s in list_searches(workspace, _CASE) if not (s.choice and s.choice.automatic)]


def _sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _pieces(blob: bytes) -> list[bytes]:
    """A long value is split among pages, and its runs of zeros are nobody's."""
    pieces = (blob[at : at + 48] for at in range(200, len(blob), len(blob) // 6))
    return [piece for piece in pieces if len(set(piece)) > 30]


def _hashes(workspace: Workspace, suspect_id: int) -> set[str]:
    return {each.recording.sha256 for each in list_references(workspace, suspect_id)}


def _facts(search: Any) -> dict[str, Any]:
    scores = [[each.suspect_id, each.score] for each in search.candidates]
    return {"sha256": search.recording.sha256, "outcome": search.outcome, "scores": scores}
