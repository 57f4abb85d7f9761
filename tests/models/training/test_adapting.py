import shutil
import sys
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
import pytest
import soundfile
from scipy import signal

from app.cli.commands.accuracy.adapt import adapt_command
from models.audio.decode import decode
from models.calibration.conditions import Condition
from models.calibration.storage import load_calibration
from models.engines.trident import TridentEngine
from models.errors import TrainingError
from models.model import bundled_model, for_synthetic_voices, open_model
from models.signal.shifting import play_faster
from models.signal.speech import Speech
from models.training.adapting import calls, converting
from models.training.adapting.converting import Converter
from models.training.adapting.holding_out import hold_out, session_note
from models.training.adapting.measuring import entries_of, require_recognised
from models.training.adapting.run import Lists, adapt
from models.training.adapting.speakers import read_speakers
from models.trials.corpus import Corpus
from models.trials.lists import Entry
from models.voiceprint import Disguise, Voiceprint
from tests.models.training.conftest import write_list

SPEAKERS, RATE = 32, 16_000


def robot(source, _, output):
    """A converter that keeps the formants, and speaks them on one pitch through a comb filter."""
    magnitudes = np.abs(signal.stft(soundfile.read(source)[0], nperseg=160, noverlap=60)[2])
    pulses = magnitudes * (-1) ** np.arange(len(magnitudes))[:, None]
    samples = signal.istft(pulses, nperseg=160, noverlap=60)[1]
    samples -= 0.9 * np.roll(samples, 14)
    soundfile.write(output, samples / np.abs(samples).max() / 2, RATE)


@pytest.fixture(scope="module")
def speech(tmp_path_factory, demo):
    """Four voices at eight speeds, each with two recordings."""
    folder, rows = tmp_path_factory.mktemp("adapting"), [("path", "speaker")]
    for number in range(SPEAKERS):
        for take in (1, 2):
            name = f"references/synthetic-{'abcd'[number % 4]}-{take}.opus"
            clip = decode(demo / name).channels[0][number * 1000 :][: 4 * RATE]
            voice = play_faster(clip, number // 4 - 3.5)[: round(2.6 * RATE)]
            soundfile.write(folder / f"{number}-{take}.wav", voice, RATE)
            rows.append((f"{number}-{take}.wav", f"speaker {number}"))
    return write_list(folder / "speech.csv", rows)


@pytest.fixture(autouse=True)
def short_calls(monkeypatch):
    monkeypatch.setattr(calls, "CALL_S", 2)
    monkeypatch.setattr(converting, "PIECE_S", 2)


def test_adapting_finds_the_speakers_behind_the_converter_and_leaves_others_alone(speech, tmp_path):
    converter = Converter(robot, "robot", False, tmp_path / "work")
    arguments = Lists(speech), "robot", converter, 0.012, tmp_path / "model", tmp_path / "work"
    adapted = adapt(for_synthetic_voices(bundled_model()), *arguments)

    ((_, (converted, by_phone, undisguised, undisguised_by_phone)),) = adapted.changes
    assert converted.after.top1.value > converted.before.top1.value + 0.15
    assert by_phone.calls == "robot, 2 s by phone"
    assert converted.after.heard_as_disguised.value == 1
    assert by_phone.after.heard_as_disguised.value > 0.8
    assert undisguised.after.eer == undisguised.before.eer and not undisguised.warning
    # So few pairs can't wholly tell this buzz from a low-rate codec's, and the report must say so.
    before, after = undisguised_by_phone.before, undisguised_by_phone.after
    taken = after.heard_as_disguised.value - before.heard_as_disguised.value
    assert taken < 0.2 and (not taken or "were taken for" in undisguised_by_phone.warning)

    model = open_model(tmp_path / "model")
    assert load_calibration(model).model == model.sha256 != bundled_model().sha256
    assert load_calibration(model).best_impostor == load_calibration(bundled_model()).best_impostor
    assert converted.rows[1][3] in (model.folder / "MODEL_CARD.md").read_text("utf-8")
    call = Speech(decode(speech.parent / "0-2.wav").channels[0])
    old, new = (TridentEngine(each).embed(call) for each in (bundled_model(), model))
    assert np.array_equal(old.queries, new.queries) and old.disguise == new.disguise
    assert np.array_equal(np.concatenate(old.parts), np.concatenate(new.parts))

    engine, by_phone_too = TridentEngine(model), 0
    for number in range(1, 6):
        robot(speech.parent / f"{number}-2.wav", None, tmp_path / "robot.wav")
        call = Speech(decode(tmp_path / "robot.wav").channels[0])
        phoned = engine.embed(Speech(calls.by_phone(call.samples, 0)))
        by_phone_too += phoned.disguise.family == "adapted"
    assert by_phone_too >= 3 and engine.embed(call).disguise.family == "adapted"
    # A model that release 0.4.0 adapted was calibrated without that condition.
    settings = {k: v for k, v in model.settings.items() if k != "adapted_family"}
    earlier = TridentEngine(replace(model, settings=settings)).embed(call)
    assert Condition.of(earlier).state == "converted"


def test_a_converter_that_goes_unrecognised_is_not_calibrated():
    heard = Voiceprint("model", (), np.zeros((1, 1)), 20, False, Disguise(0.9, "adapted"))
    missed = replace(heard, disguise=Disguise(0.9, "unknown"))
    clips = [
        (Entry(Path(), str(n), "probe", "converted", "tool"), heard if n < 9 else missed)
        for n in range(12)
    ]
    with pytest.raises(TrainingError, match="recognises tool behind 9 held-out speakers"):
        require_recognised([Corpus("list", tuple(clips))], "tool")


def test_speakers_with_two_sessions_are_held_out_first_and_others_are_named(speech, tmp_path):
    def held_out(with_two):
        rows = [
            (speech.parent / f"{n}-{take}.wav", n, take if n < with_two else "")
            for n in range(SPEAKERS)
            for take in (1, 2)
        ]
        listing = write_list(tmp_path / "sessions.csv", [("path", "speaker", "session"), *rows])
        return hold_out(read_speakers(listing, "tool"))[1]

    held = held_out(14)
    assert len(held) == 11 and all(int(each.name) < 14 for each in held)
    assert not session_note(held)
    assert "of 11 held-out speakers may come from one session" in session_note(held_out(0))


def test_a_converted_call_names_whom_it_imitates(speech, tmp_path):
    header = ("path", "speaker", "method", "imitated", "utterance")
    rows = [(speech.parent / f"{n}-1.wav", name, "", "", n) for n, name in enumerate(["Ann", "Bo"])]
    rows.append((speech.parent / "2-1.wav", "Ann", "tool", "BO", 0))
    speakers = read_speakers(write_list(tmp_path / "list.csv", [header, *rows]), "tool")
    entries = list(entries_of(speakers, "tool", tmp_path))
    assert [entry.imitated for entry in entries if entry.method] == ["Bo", "Bo"]


def refusal(listing, tmp_path, *options):
    arguments = [str(listing), "--name", "tool", "-o", str(tmp_path / "model"), *map(str, options)]
    with pytest.raises(click.ClickException) as refused:
        adapt_command.main(arguments, standalone_mode=False)
    assert not (tmp_path / "model").exists()
    return refused.value.message


COMMAND = "--command", f'"{sys.executable}" missing.py {{source}} {{output}}'


@pytest.mark.parametrize(
    ("speakers", "message"), [(3, "needs 10 held-out speakers"), (12, "needs 20 speakers")]
)
def test_too_few_speakers_are_refused_before_anything_is_converted(
    speech, tmp_path, speakers, message
):
    rows = [(speech.parent / f"{n}-{take}.wav", n) for n in range(speakers) for take in (1, 2)]
    listing = write_list(tmp_path / "few.csv", [("path", "speaker"), *rows])
    assert message in refusal(listing, tmp_path, *COMMAND)


def test_a_speaker_in_both_lists_is_refused_under_any_name(speech, tmp_path):
    files = (speech.parent / f"0-{take}.wav" for take in (1, 2))
    rows = zip(files, ("Ann", "Ann"), ("reference", "probe"), strict=True)
    other = write_list(tmp_path / "other.csv", [("path", "speaker", "role"), *rows])
    assert "and measured: Ann" in refusal(speech, tmp_path, *COMMAND, "--validate", other)


def test_a_model_without_a_calibration_is_refused_at_once(speech, tmp_path):
    (tmp_path / "base").mkdir()
    shutil.copy(bundled_model().weights, tmp_path / "base")
    assert "has no calibration" in refusal(speech, tmp_path, *COMMAND, "--model", tmp_path / "base")


def test_a_list_without_conversions_needs_a_command(speech, tmp_path):
    assert "Give --command" in refusal(speech, tmp_path)
