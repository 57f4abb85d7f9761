"""The worker's side: answers each request with its result, or an error."""

import _thread
import multiprocessing
import os
import signal
import threading
from contextlib import nullcontext, suppress
from ctypes import c_long
from dataclasses import dataclass
from functools import lru_cache
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from app.faults import hide_casework_in_crashes
from database.files.encrypted import EncryptedFile
from models.errors import AudioError, ModelError
from models.model import Model, open_model
from models.protection.strength import Strength
from models.selection import RawFormat, Selection
from models.units import Floats

if TYPE_CHECKING:
    from models.analyser import Analyser
    from models.diarisation.known_people import KnownVoice

HEARTBEAT_S = 0.5


@dataclass(frozen=True)
class KnownSpeech:
    """The speech of someone who may be in a call."""

    path: Path | EncryptedFile
    name: str
    selection: Selection


@dataclass(frozen=True)
class Request:
    """Asks for the analysis of a file: one for each voice, or one for all its speech."""

    path: Path | EncryptedFile
    name: str
    selection: Selection
    diarise: bool  # find each voice and embed it by itself; otherwise embed all speech as one
    count: int | None = None  # of voices, if the analyst knows it
    known: tuple[KnownSpeech, ...] = ()
    screen: bool = False  # a plainly natural voice may get a screened voiceprint


class OddTurnsRequest(Request):
    """Asks for the turns of the selected voice that may be someone else's."""


class OverlapRequest(Request):
    """Asks where several people may be speaking at once in the selection."""


@dataclass(frozen=True)
class ProtectionSurveyRequest:
    """Asks for the format and the voices of a file that is to be protected against cloning."""

    path: Path | EncryptedFile
    name: str
    raw: RawFormat | None


@dataclass(frozen=True, eq=False)
class ProtectionFilterRequest:
    """Asks for one voice's protective filter. Progress, from 0 to 1, is sent before the result."""

    speech: Floats
    name: str  # of the file
    strength: Strength


AnyRequest: TypeAlias = Request | ProtectionSurveyRequest | ProtectionFilterRequest


def serve(
    model: Model, pipe: Connection, heartbeat: c_long | None = None, threads: int | None = None
) -> None:
    """Run the worker. `heartbeat` counts up unless native code, such as a decoder, is stuck."""

    def beat(*_: object) -> None:
        if heartbeat is not None:
            heartbeat.value += 1

    hide_casework_in_crashes()
    if threads:  # torch reads these as it loads
        os.environ.update(OMP_NUM_THREADS=str(threads), MKL_NUM_THREADS=str(threads))
    # Python runs a signal's handler only between its own instructions, which makes it a sign of
    # life. A real Ctrl-C ends here too, and is for the parent to handle.
    signal.signal(signal.SIGINT, beat)
    threading.Thread(target=_watch, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        _answer(model, pipe)


def _watch() -> None:
    """Trigger the heartbeat regularly, and exit when the parent does, even during a job."""
    if parent := multiprocessing.parent_process():
        while not wait([parent.sentinel], HEARTBEAT_S):
            _thread.interrupt_main()
        os._exit(1)


def _answer(model: Model, pipe: Connection) -> None:
    try:
        from models.analyser import Analyser  # torch, which the parent never imports

        if open_model(model.folder).sha256 != model.sha256:  # voiceprints would get the old hash
            raise ModelError(f"{model.weights} has changed since Trident started. Restart it.")
        analyser = Analyser(model)
    except Exception as error:
        failure = ModelError(f"The engine can't start ({error!r}). Install Trident again.")
        pipe.send(error if isinstance(error, ModelError) else failure)
        return
    pipe.send((analyser.device, analyser.device_notice))
    while True:
        request: AnyRequest = pipe.recv()
        name = request.name
        try:
            pipe.send(_result(analyser, request, pipe))
        except AudioError as error:
            pipe.send(error)
        except MemoryError:
            pipe.send(AudioError(f"{name} needs more memory than is free. Split it first."))
        except Exception as error:
            pipe.send(AudioError(f"{name} made the engine fail ({error!r}). Try another copy."))


def _result(analyser: "Analyser", request: AnyRequest, pipe: Connection) -> object:
    if isinstance(request, ProtectionFilterRequest):
        return analyser.fit(request.speech, request.strength, lambda done: pipe.send(float(done)))
    path, name = request.path, request.name
    with nullcontext(path) if isinstance(path, Path) else path.open() as source:
        if isinstance(request, ProtectionSurveyRequest):
            return analyser.survey(source, name, request.raw)
        if isinstance(request, OverlapRequest):
            return analyser.possible_overlap(source, name, request.selection)
        if isinstance(request, OddTurnsRequest):
            return analyser.odd_turns(source, name, request.selection)
        if request.diarise:
            known = [voice for each in request.known if (voice := _known_voice(analyser, each))]
            return analyser.voices(
                source, name, request.selection, request.count, known, request.screen
            )
        return (analyser.analyse(source, name, request.selection, request.screen),)


@lru_cache(maxsize=64)  # every call of a case asks for the same people
def _known_voice(analyser: "Analyser", known: KnownSpeech) -> "KnownVoice | None":
    with nullcontext(known.path) if isinstance(known.path, Path) else known.path.open() as source:
        return analyser.known_voice(source, known.name, known.selection)
