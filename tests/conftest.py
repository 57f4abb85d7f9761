"""Fixtures for everyone: the real model in one worker, real workspaces and the demo's clips."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
import soundfile

import resources
from app.enrol import enrol
from app.identify import SearchOptions, identify_voices
from app.job import Job
from app.shared_audio.finder import SharedAudioFinder
from app.transcripts.making import transcribe_calls
from app.transcripts.model import choose_model
from app.workspace import Workspace
from database.files import keys
from database.store import Store
from models.audio.decode import decode
from models.model import bundled_model, for_synthetic_voices
from models.units import SAMPLE_RATE
from models.voiceprint import Disguise
from tests.remembering import RememberingEngine, remembering_fingerprints


@pytest.fixture(scope="session", autouse=True)
def quick_keys():
    """New key files ask for the least work. Gives the real cost, for the test that wants it."""
    with pytest.MonkeyPatch.context() as patch:
        real = keys._COST
        patch.setattr(keys, "_COST", (1, 8192))
        yield real


@pytest.fixture(scope="session", autouse=True)
def fingerprinted_once():
    with pytest.MonkeyPatch.context() as patch:
        take = remembering_fingerprints(SharedAudioFinder._take_fingerprint)
        patch.setattr(SharedAudioFinder, "_take_fingerprint", take)
        yield


@pytest.fixture(scope="session")
def demo():
    return resources.FOLDER / "demo"


@pytest.fixture(scope="session")
def engine():
    """Starting a worker takes seconds, so the tests share one. It runs as the demo's does."""
    engine = RememberingEngine(for_synthetic_voices(bundled_model()))
    yield engine
    engine.close()


@pytest.fixture
def afresh(engine, monkeypatch):
    """The shared worker is running, and analyses each file, even one that it has seen before."""
    monkeypatch.setattr(engine, "remembers", False)
    engine.device(Job())


@pytest.fixture(scope="session")
def empty_folder(tmp_path_factory):
    """The original of `workspace`, since a new one runs every migration."""
    return Store(tmp_path_factory.mktemp("empty") / "workspace").folder


@pytest.fixture
def workspace(tmp_path, engine, empty_folder):
    return Workspace(shutil.copytree(empty_folder, tmp_path / "workspace"), engine=engine)


@pytest.fixture(scope="session")
def enrolled_folder(tmp_path_factory, engine, demo):
    """The original of `enrolled`. Copy it before changing it."""
    workspace = Workspace(tmp_path_factory.mktemp("enrolled"), engine=engine)
    for name in "ABC":
        clips = sorted(demo.glob(f"references/synthetic-{name.lower()}-*"))
        assert len(enrol(workspace, name, clips).added) == 3
    return workspace.folder


@pytest.fixture
def enrolled(tmp_path, engine, enrolled_folder):
    """A workspace with the suspects A, B and C: the demo's voices a, b and c, three clips each."""
    return Workspace(shutil.copytree(enrolled_folder, tmp_path / "enrolled"), engine=engine)


@pytest.fixture(scope="session")
def transcribed_folder(tmp_path_factory, engine, demo, enrolled_folder):
    """The original of a case "Parcel". In its call A speaks from 2 s, and a stranger from 20 s."""
    from huggingface_hub import snapshot_download

    folder = tmp_path_factory.mktemp("transcribed")
    sound = np.zeros((2, 40 * SAMPLE_RATE), np.float32)
    for leg, (name, start_s) in enumerate((("a", 2), ("d", 20))):
        turn = decode(demo / f"calls/synthetic-{name}.opus").channels[0]
        sound[leg, start_s * SAMPLE_RATE :][: len(turn)] = turn
    soundfile.write(folder / "call.wav", sound.T, SAMPLE_RATE)
    workspace = Workspace(shutil.copytree(enrolled_folder, folder / "workspace"), engine=engine)
    identify_voices(workspace, folder / "call.wav", SearchOptions("Parcel"))
    snapshot_download("openai/whisper-tiny", allow_patterns=["*.json", "*.txt", "*.safetensors"])
    choose_model(workspace, "openai/whisper-tiny")
    transcribe_calls(workspace, "Parcel", [1])
    workspace.close()
    return workspace.folder


@pytest.fixture
def snapshot():
    """Every file below a folder with its bytes, to show that nothing there has changed."""
    return lambda folder: {p: p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.fixture
def write_wav(tmp_path, demo):
    """Saves a demo clip as a WAV file: whole, or its first `seconds`, or scaled by `gain`."""

    def write(name, source, seconds=None, gain=1.0):
        samples = decode(demo / source).channels[0]
        length = None if seconds is None else round(seconds * SAMPLE_RATE)
        soundfile.write(tmp_path / name, gain * samples[:length], SAMPLE_RATE, format="WAV")
        return tmp_path / name

    return write


@pytest.fixture
def imitating(engine, demo, monkeypatch):
    """A demo clip that the engine takes for a perfect imitation of its voice.

    `family` is the kind of disguise that it hears, or None to hear the clip as it is again.
    """
    analyse, voices, families = engine.analyse, engine.voices, {}

    def hear(analysis, name):
        if not families.get(name):
            return analysis
        heard = analysis.voiceprint
        timbre = heard.queries[0] if heard.imitated is None else heard.imitated
        queries = heard.queries * np.float32(1.25)  # to pass a converted call's high threshold
        disguise = Disguise(0.99, families[name])
        disguised = replace(heard, queries=queries, disguise=disguise, imitated=timbre)
        return replace(analysis, voiceprint=disguised)

    def choose(clip, family="knn"):
        families[(demo / clip).name] = family
        return demo / clip

    monkeypatch.setattr(engine, "analyse", lambda *asked: hear(analyse(*asked), asked[1]))
    monkeypatch.setattr(engine, "voices", lambda *a: tuple(hear(v, a[1]) for v in voices(*a)))
    return choose


@pytest.fixture(scope="session")
def small_lab(tmp_path_factory, demo):
    """Twelve speakers with two clips each: the demo's four voices, each at three speeds."""
    lab = tmp_path_factory.mktemp("labs") / "lab"
    for clip in demo.glob("references/*-[12].opus"):
        _, voice, take = clip.stem.split("-")
        samples = decode(clip).channels[0][:36_000]
        for rate in (15_000, 16_000, 17_000):
            (lab / f"{voice}{rate}").mkdir(parents=True, exist_ok=True)
            soundfile.write(lab / f"{voice}{rate}" / f"{take}.wav", samples, rate)
    return lab


@pytest.fixture(scope="session")
def write_onnx():
    """Writes a tiny model, whose vector is each band's mean square less 5. Gives its folder."""
    import onnx
    from onnx import TensorProto, helper, numpy_helper

    def write(path, names=("feats", "embs"), shape=("B", "T", 80), **metadata):
        nodes = [
            helper.make_node("ReduceMean", ["squares"], ["power"], axes=[1], keepdims=0),
            helper.make_node("Sub", ["power", "centre"], [names[1]]),
        ]
        graph = helper.make_graph(
            [helper.make_node("Mul", [names[0], names[0]], ["squares"]), *nodes],
            "tiny",
            [helper.make_tensor_value_info(names[0], TensorProto.FLOAT, shape)],
            [helper.make_tensor_value_info(names[1], TensorProto.FLOAT, ["B", shape[2]])],
            [numpy_helper.from_array(np.full(shape[2], 5, np.float32), "centre")],
        )
        model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 14)])
        helper.set_model_props(model, metadata)
        path.parent.mkdir(parents=True, exist_ok=True)
        onnx.save(model, path)
        return path.parent

    return write
