import numpy as np
import soundfile
from click.testing import CliRunner

from app.audit import list_entries
from app.cli import trident
from app.worker.process import EngineProcess
from models.selection import overlap


def test_a_call_is_saved_without_its_victim_and_its_turns_come_back(
    analyst, conversation, tmp_path, engine, monkeypatch
):
    call, (caller, victim) = conversation("threat.wav", "ad", legs=True)
    analyst.drop(call)
    page, workspace = analyst.pages.calls.workbench, analyst.pages.session.workspace

    def use(words, name):
        (action,) = (a for a in page.extracts.actions() if words in a.text().replace("&", ""))
        action.trigger()
        analyst.choose(tmp_path / name)
        return tmp_path / name

    assert not use("without", "early.wav").exists() and "No voice" in analyst.notice
    page.bench.edit("edit", lambda draft: draft.excluding(2, True).renamed(2, 'Zoë "1"'))
    original, copy = soundfile.read(call)[0], soundfile.read(use("without", "copy.wav"))[0]
    assert copy.shape == original.shape and not copy[:, 1].any()
    assert not any(copy[int(a * 16000) : int(b * 16000)].any() for a, b in victim)
    assert np.array_equal(copy[copy != 0], original[copy != 0])
    assert (copy**2).sum() > 0.9 * (original[:, 0] ** 2).sum()
    assert any("WAV copy without the victim" in each.text for each in list_entries(workspace))

    before = [(voice.parts, voice.excluded) for voice in page.bench.draft.voices]
    grid = use("TextGrid", "turns.TextGrid")
    grid.write_text(grid.read_text("utf-8"), "utf-16")
    for file in (use("RTTM", "turns.rttm"), grid):
        use("Import", file.name)
        assert [(voice.parts, voice.excluded) for voice in page.bench.draft.voices] == before
        assert page.bench.draft.voices[1].name == 'Zoë "1"'
        assert f"{file.name} gave 2 voices" in analyst.notice

    monkeypatch.setattr("app.workspace.EngineProcess", lambda model: engine)
    monkeypatch.setattr(EngineProcess, "close", lambda self: None)

    def command(*words):
        result = CliRunner().invoke(
            trident, [*map(str, words), "--workspace", str(workspace.folder)]
        )
        assert result.exit_code == 0, result.output

    command("calls", "Earlier", "3", "--save", tmp_path / "part.wav", "--range", "1-2.5")
    assert np.array_equal(soundfile.read(tmp_path / "part.wav")[0], original[16000:40000])
    command("identify", call, "--case", "Other", "--turns", grid)
    command("calls", "Other", "1", "--save", tmp_path / "out.rttm")
    lines = [line.split() for line in (tmp_path / "out.rttm").read_text("utf-8").splitlines()]
    hers = [(float(f[3]), float(f[3]) + float(f[4])) for f in lines if f[7] == 'Zoë_"1"']
    assert overlap(hers, victim) and not overlap(hers, caller)
