"""Public corpora, read from their folders as they are unpacked.

| Corpus | Files | Speaker |
| --- | --- | --- |
| LibriSpeech | `train-clean-100/19/198/19-198-0000.flac` | `libri/19` |
| VoxCeleb1 | `wav/id10001/VIDEO/00001.wav` | `voxceleb1/id10001` |
| VoxCeleb2 | `dev/aac/id00012/VIDEO/00001.m4a` | `voxceleb2/id00012` |
"""

import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, NoReturn

from tqdm import tqdm

from models.trials.rows import ListError, folded

_SUFFIXES = (".m4a", ".flac", ".wav")  # of a recording's copies, the last of these is read
_VOXCELEB_SPEAKER = re.compile(r"id\d{5}")
_FIRST_OF_VOXCELEB1 = "id10001"
# The folders of the parts on which results are published. VoxCeleb's `dev` is its training part.
_TEST_PART = re.compile(r"(dev|test)-(clean|other)(-2)?|test|vox\w*[-_]test\w*", re.IGNORECASE)
_VOXCELEB1_TEST = {f"id{number}" for number in range(10270, 10310)}  # often unpacked among the rest


class CorpusFile(NamedTuple):
    path: Path
    speaker: str  # with the corpus before it
    session: str  # the chapter or the video
    utterance: str  # unique among the speaker's recordings


def corpus_files(folder: Path, quiet: bool = False) -> Iterator[CorpusFile]:
    """The recordings in or below a folder, in order. Their names don't depend on its level.

    A test part is left out, unless `folder` is that part or lies in it. What is left out is
    reported, unless `quiet`.
    """
    given = folder.resolve()
    tests: set[Path] = set()
    is_test = False
    found, strays, stray = 0, 0, folder
    for session, names in _audio_folders(folder):
        real = session.resolve()
        part = _test_part(real.parent)
        for stem, name in names.items():
            if not (labels := _labels(real, stem)):
                strays, stray = strays + 1, session / name
            elif part and not given.is_relative_to(part):
                tests.add(part)
            else:
                found, is_test = found + 1, is_test or bool(part)
                yield CorpusFile(session / name, labels[0], real.name, labels[1])
    titles = {"VoxCeleb1's test speakers" if _is_test_speaker(p) else p.name for p in tests}
    named = ", ".join(sorted(titles))
    left_out = f"Left out of {folder}, as test speech: {named}. To use a part, give its own folder."
    if not found:
        raise ListError(
            left_out
            if tests
            else f"{folder} holds no recordings in the layout of LibriSpeech (SPEAKER/CHAPTER/"
            "*.flac) or VoxCeleb (ID/VIDEO/*.wav or *.m4a). Give a list of other audio."
        )
    if is_test and not quiet:  # a wildcard may have named it
        tqdm.write(f"{folder} is test speech. A model trained on it can't be measured on it.")
    if tests and not quiet:
        tqdm.write(left_out)
    if strays and not quiet:
        tqdm.write(f"Left out: {strays:,} files in neither corpus's layout, such as {stray}.")


def fingerprint(source: Path) -> str:
    """Changes when a list does, or the set of recordings in a corpus's folder."""
    if not source.is_dir():
        with source.open("rb") as listing:
            return hashlib.file_digest(listing, "sha256").hexdigest()
    digest = hashlib.sha256()
    for file in corpus_files(source, quiet=True):
        digest.update(os.fsencode(f"{file.speaker} {file.utterance}\n"))
    return digest.hexdigest()


def usual_name(speaker: str) -> str:
    """Folded, and as this module spells the corpus: `LibriSpeech/19` becomes `libri/19`."""
    corpus, _, own = folded(speaker).rpartition("/")
    if "libri" in corpus and own.isdecimal():
        return f"libri/{own}"
    if "vox" in corpus and _VOXCELEB_SPEAKER.fullmatch(own):
        return _in_voxceleb(own)
    return folded(speaker)


def speaker_at(file: Path) -> str | None:
    """Who speaks in a file that lies as in one of the corpora, whatever a list calls them."""
    labels = _labels(file.parent, file.stem)
    return labels[0] if labels else None


def _in_voxceleb(speaker: str) -> str:
    return f"{'voxceleb1' if speaker >= _FIRST_OF_VOXCELEB1 else 'voxceleb2'}/{speaker}"


def _labels(session: Path, stem: str) -> tuple[str, str] | None:
    """The speaker and the utterance of a file, if it is named as one of the corpora names them."""
    speaker = session.parent.name
    if _VOXCELEB_SPEAKER.fullmatch(speaker):
        return _in_voxceleb(speaker), f"{session.name}/{stem}"
    if speaker.isdecimal() and stem.startswith(f"{speaker}-{session.name}-"):
        return f"libri/{speaker}", stem
    return None


def _test_part(speaker: Path) -> Path | None:
    """The folder that marks a speaker's folder as test speech."""
    above = [speaker.parent]
    if _VOXCELEB_SPEAKER.fullmatch(speaker.name):
        above.insert(0, speaker.parent.parent)  # above `wav` or `aac`
    part = next((folder for folder in above if _TEST_PART.fullmatch(folder.name)), None)
    return part or (speaker if _is_test_speaker(speaker) else None)


def _is_test_speaker(folder: Path) -> bool:
    return folder.name in _VOXCELEB1_TEST


def _audio_folders(top: Path) -> Iterator[tuple[Path, dict[str, str]]]:
    """Each folder with audio, and its files' names by stem. Links are followed, each place once."""
    seen = set()
    for name, below, files in os.walk(top, onerror=_refuse, followlinks=True):
        real = os.path.realpath(name)
        if real in seen:
            below.clear()
            continue
        seen.add(real)
        below[:] = sorted(each for each in below if not each.startswith("."))
        audio = {
            file[: -len(suffix)]: file
            for suffix in _SUFFIXES
            for file in files
            if file.lower().endswith(suffix) and not file.startswith(".")
        }
        if audio:
            yield Path(name), dict(sorted(audio.items()))


def _refuse(error: OSError) -> NoReturn:
    raise ListError(f"{error.filename} can't be read: {error.strerror}.")
