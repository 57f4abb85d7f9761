import pytest

from app.errors import CaseworkError
from app.intake import files


def test_a_folder_stands_for_its_files_without_hidden_ones_and_clutter(tmp_path):
    for name in ("b.wav", "a/1.wav", ".hidden/2.wav", "__MACOSX/a/1.wav", "a/Thumbs.db"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    found = files.files_in([tmp_path / "missing.wav", tmp_path])
    assert found == [tmp_path / "missing.wav", tmp_path / "a/1.wav", tmp_path / "b.wav"]


def test_an_empty_folder_and_one_past_the_limit_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MOST_FILES", 2)
    with pytest.raises(CaseworkError, match="holds no files"):
        files.files_in([tmp_path])
    for name in "abc":
        (tmp_path / name).touch()
    with pytest.raises(CaseworkError, match="more than 2 files"):
        files.files_in([tmp_path])
