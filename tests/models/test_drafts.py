import pytest

from models.drafts import replacing


def test_a_file_is_replaced_only_by_a_finished_draft(tmp_path):
    path = tmp_path / "index.json"
    with replacing(path) as draft:
        draft.write_text("whole")
    with pytest.raises(KeyboardInterrupt), replacing(path) as draft:
        draft.write_text("ha")
        raise KeyboardInterrupt
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"index.json": "whole"}
