"""Speech that a new clip shares with the suspect's others must not count twice, or as theirs."""

from collections.abc import Sequence

from app.intake import Intake, mostly_within
from app.records.rows import to_analysis, to_recording
from app.shared_audio.clips import sharing_among
from app.shared_audio.finder import SharedAudioFinder
from app.shared_audio.voices import TrimmedVoice, cut
from database.tables.gallery import ReferenceRow


def without_repeats(
    finder: SharedAudioFinder, held: Sequence[ReferenceRow], taken: Sequence[Intake]
) -> tuple[list[TrimmedVoice], list[str]]:
    """The clips without shared audio, and a sentence for each that has nothing else.

    Call it within `finder.run`.
    """
    known = [
        (row.file_name, row.analysis.excerpt.sha256, to_analysis(row.analysis)) for row in held
    ]
    new, duplicates = [], []
    for clip in taken:
        originals = [
            name
            for name, sha256, analysis in known
            if sha256 == clip.staged.sha256 and mostly_within(clip.analysis, analysis)
        ]
        if originals:
            duplicates.append(_duplicate(clip.name, originals[0]))
        else:
            known.append((clip.name, clip.staged.sha256, clip.analysis))
            new.append(clip)
    recordings = [to_recording(row.analysis, row.file_name) for row in held]
    found = sharing_among(finder, recordings, [clip.recording for clip in new])
    shared = {index: list(each.shared) for index, each in enumerate(found)}
    voices = cut(finder, [TrimmedVoice(clip) for clip in new], shared)
    duplicates += [
        _duplicate(voice.intake.name, voice.most_shared.other.name)
        for voice in voices
        if voice.wholly_shared
    ]
    return [voice for voice in voices if not voice.wholly_shared], duplicates


def _duplicate(name: str, original: str) -> str:
    return f"{name} is a duplicate of the reference {original}, and wasn't added again."
