import numpy as np
import pytest
import torch

from models.analyser import Analyser
from models.engines import loading
from models.errors import ModelError
from models.model import BUNDLED, bundled_model, for_synthetic_voices, open_model
from models.signal.speech import Speech
from models.voiceprint import scores, template


@pytest.fixture(scope="module", params=BUNDLED)
def analyser(request):
    return Analyser(for_synthetic_voices(bundled_model(request.param)))


def test_each_call_is_nearest_to_its_own_voice(analyser, speech_of):
    references = [analyser.embed(speech_of(f"references/synthetic-{v}-1.opus")) for v in "abcd"]
    templates = np.stack([template([reference]) for reference in references])
    names = ["a.opus", "b.opus", "c.opus", "d.opus", "b-telephone.amr"]
    calls = [analyser.embed(speech_of(f"calls/synthetic-{name}")) for name in names]
    assert [scores(call, templates).argmax() for call in calls] == [0, 1, 2, 3, 1]
    assert [call.narrowband for call in calls] == [False] * 4 + [True]
    assert templates.shape[1] == analyser.model.dimension


def test_a_voiceprint_does_not_depend_on_what_was_embedded_before(analyser, speech_of):
    short = Speech(speech_of("calls/synthetic-a.opus").samples[:17_000])
    first = analyser.embed(short)
    analyser.embed(speech_of("calls/synthetic-b.opus"))
    assert analyser.embed(short).queries == pytest.approx(first.queries, abs=1e-6)


def test_the_recorders_gain_does_not_change_a_voiceprint(analyser, speech_of):
    samples = speech_of("calls/synthetic-a.opus").samples
    loud, quiet = analyser.embed(Speech(samples)), analyser.embed(Speech(samples / 128))
    # wav2vec2 rounds to whole numbers, which magnifies the last bit of its input.
    assert quiet.queries == pytest.approx(loud.queries, abs=3e-3)
    assert quiet.queries @ template([loud]) == pytest.approx(
        loud.queries @ template([loud]), abs=0.01
    )


def test_under_a_second_of_speech_gives_no_voiceprint(analyser, write_wav):
    analysis = analyser.analyse(write_wav("word.wav", "calls/synthetic-a.opus", seconds=0.9))
    assert analysis.voiceprint is None
    assert analysis.duration_s == pytest.approx(0.9)


@pytest.mark.parametrize("failing", ["move_to", "embed"])
def test_a_cuda_failure_falls_back_to_the_cpu_with_a_notice(monkeypatch, demo, failing):
    def fail(*_):
        raise RuntimeError("CUDA error: out of memory\nand a long trace")

    model, call = bundled_model("ge2e"), demo / "calls/synthetic-a.opus"
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    expected = Analyser(model).analyse(call)
    on_card, on_cpu = loading.load_engine(model), loading.load_engine(model)
    on_card.move_to = lambda device: None
    setattr(on_card, failing, fail)
    engines = iter([on_card, on_cpu])
    monkeypatch.setitem(loading.ENGINES, "ge2e", lambda _: next(engines))
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda: "a card")

    analysis = Analyser(model).analyse(call)

    assert analysis.device == "CPU"
    assert analysis.device_notice == "CUDA failed (CUDA error: out of memory), so the CPU was used."
    assert np.array_equal(analysis.voiceprint.queries, expected.voiceprint.queries)


def test_a_folder_without_a_model_is_refused_by_name(tmp_path):
    with pytest.raises(ModelError, match="not a model folder"):
        open_model(tmp_path)
    (tmp_path / "model.safetensors").write_bytes(b"not weights")
    with pytest.raises(ModelError, match="damaged"):
        open_model(tmp_path)
