import pytest

from models.training.speech.corpora import corpus_files
from models.trials.rows import ListError

LIBRI = ("libri/19", "198", "19-198-0000")
VOX1 = ("voxceleb1/id10001", "1zcIwhmdeo4", "1zcIwhmdeo4/00001")
VOX2 = ("voxceleb2/id00012", "_raOc3-IRsw", "_raOc3-IRsw/00110")
FILES = """
LibriSpeech/SPEAKERS.TXT
LibriSpeech/train-clean-100/19/198/19-198-0000.flac
LibriSpeech/train-clean-100/19/198/._19-198-0000.flac
LibriSpeech/train-clean-100/19/198/19-198.trans.txt
LibriSpeech/dev-clean/84/121123/84-121123-0000.flac
LibriSpeech/test-other/367/130732/367-130732-0000.flac
vox1/wav/id10001/1zcIwhmdeo4/00001.wav
vox1/wav/id10270/5r0dWxy17C8/00001.wav
vox2/dev/aac/id00012/_raOc3-IRsw/00110.m4a
vox2/test/aac/id00017/01dfn2spqyE/00001.m4a
"""


@pytest.fixture
def corpora(tmp_path):
    for name in FILES.split():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    return tmp_path


def labels(folder):
    return [file[1:] for file in corpus_files(folder)]


@pytest.mark.parametrize(
    ("deepest", "wanted"),
    [
        ("LibriSpeech/train-clean-100/19/198", LIBRI),
        ("vox1/wav/id10001/1zcIwhmdeo4", VOX1),
        ("vox2/dev/aac/id00012/_raOc3-IRsw", VOX2),
    ],
)
def test_a_corpus_has_the_same_names_at_every_level(corpora, deepest, wanted):
    folder = corpora / deepest
    while folder != corpora:
        assert labels(folder) == [wanted]
        folder = folder.parent


def test_test_parts_are_left_out_and_named_unless_they_are_asked_for(corpora, capsys):
    assert labels(corpora) == [LIBRI, VOX1, VOX2]
    assert "VoxCeleb1's test speakers, dev-clean, test, test-other." in capsys.readouterr().out
    assert labels(corpora / "LibriSpeech/dev-clean") == [("libri/84", "121123", "84-121123-0000")]
    assert "dev-clean is test speech" in capsys.readouterr().out
    (corpora / "LibriSpeech/train-clean-100").rename(corpora / "elsewhere")
    with pytest.raises(ListError, match="as test speech: dev-clean, test-other"):
        labels(corpora / "LibriSpeech")


def test_a_recording_counts_once_and_other_audio_is_reported(corpora, capsys):
    (corpora / "vox2/dev/aac/id00012/_raOc3-IRsw/00110.wav").touch()
    (corpora / "vox2/dev/again").symlink_to("aac")
    (corpora / "vox2/dev/note.wav").touch()
    assert [file.path.name for file in corpus_files(corpora / "vox2/dev")] == ["00110.wav"]
    assert "note.wav" in capsys.readouterr().out


def test_another_folder_is_refused(tmp_path):
    (tmp_path / "call.wav").touch()
    with pytest.raises(ListError, match="no recordings in the layout of LibriSpeech"):
        labels(tmp_path)
