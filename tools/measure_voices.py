"""Builds calls from evaluation lists, finds their voices, and fills docs/data/voices.md."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import built_calls
import click
import numpy as np
from built_calls import Call
from scipy.optimize import linear_sum_assignment

from models.analyser import Analyser
from models.diarisation.clustering import find_voices
from models.evaluation.markdown import markdown_table
from models.model import bundled_model
from models.selection import Selection
from models.signal.speech import Speech
from models.trials.lists import PROBE, REFERENCE, Entry, read_list
from models.units import SAMPLE_RATE, Range
from models.voiceprint import scores, template

_LEAST_PURITY = 0.7  # of a voice that counts as found
_NEAR_S = 0.2  # of speech, between a change of speaker and where it is placed
_TIMED = "% of time"  # in the name of a row whose trials are moments
_MOMENT = SAMPLE_RATE // 100  # samples
_LEAST_MOMENTS = 130  # of a speaker alone, for them to count in the number of speakers
_WORDS = {2: "Two", 3: "Three", 4: "Four"}
# How the first rows start. The others follow as they come.
_ORDER = (
    "Two",
    "pauses",
    "no pauses",
    "equal",
    "unequal",
    "as recorded",
    "over",
    "one high",
    "both",
)

_Trial = tuple[str, bool | np.ndarray]  # a row of the table, and which trials count in it


@click.command(help=__doc__)
@click.argument("lists", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--conversations",
    type=click.Path(exists=True, path_type=Path),
    help="Real recordings' turns: a CSV file of path, start, end and speaker.",
)
@click.option("--half", type=click.Choice(["held-out", "tuning"]), default="held-out")
@click.option("--calls", default=16, show_default=True, help="Of two speakers, for each list.")
@click.option("--seed", default=1, show_default=True, help="Of the calls. Tuning used 0.")
@click.option("--write", type=click.Path(exists=True, path_type=Path), help="Replace its table.")
@click.option("--every", default=1, show_default=True, help="Take every nth of the single clips.")
@click.option("--jobs", default=1, show_default=True, help="Processes.")
def main(
    lists: Sequence[Path],
    conversations: Path | None,
    half: str,
    calls: int,
    seed: int,
    write: Path | None,
    every: int,
    jobs: int,
) -> None:
    table: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    with ProcessPoolExecutor(jobs) as pool:
        parts = []
        for path in lists:
            chosen = built_calls.half_of(read_list(path), half == "held-out")
            parts.append((path.stem, pool.submit(_run, _several, chosen, calls, seed)))
            parts.append((path.stem, pool.submit(_run, _alone, chosen, every)))
            parts.append((path.stem, pool.submit(_run, _hard, chosen, calls, seed)))
            parts.append((path.stem, pool.submit(_run, _known, chosen, calls, seed)))
        if conversations:
            parts.append(("", pool.submit(_run, _real, conversations)))
        for name, part in parts:
            for row, counts in part.result():
                table[row][name] += np.ravel(counts).tolist()
                table[row]["All"] += np.ravel(counts).tolist()
            click.echo(_markdown(table, [name]), err=True)
    text = _markdown(table, [*(path.stem for path in lists), "All"])
    click.echo(text)
    if write:
        page = write.read_text("utf-8")
        write.write_text(re.sub(r"\| Recordings .*\n(\|.*\n)*", lambda _: text, page), "utf-8")


def _run(trials: Callable[..., Iterator[_Trial]], *arguments: object) -> list[_Trial]:
    return list(trials(Analyser(bundled_model("ge2e")), *arguments))


def _several(
    analyser: Analyser, entries: Sequence[Entry], calls: int, seed: int
) -> Iterator[_Trial]:
    random, clips = np.random.default_rng(seed), built_calls.clips_by_speaker(entries)
    gallery = Gallery(analyser, entries)
    for size, number in ((2, calls), (3, calls // 4), (4, calls // 8)):
        for call in built_calls.conversations(clips, size, number, random):
            voices = analyser.turns(call.as_file(), "call")
            found = _found_exactly(call, voices)
            yield f"**{_WORDS[size]} speakers, exactly those found**", found
            if size == 2:
                yield from ((f"– {kind}", found) for kind in call.kinds)
                for near in _changes_placed(call, voices):
                    yield f"– changes of speaker placed within {_NEAR_S} s", near
                yield from gallery.searches(call, voices)
    for call in built_calls.successions(clips, calls // 4, random):
        voices = analyser.turns(call.as_file(), "call")
        yield "**10 s of one, then 10 s of another, both found**", _found_exactly(call, voices)
    for call in built_calls.questions(clips, calls // 4, random):
        voices = analyser.turns(call.as_file(), "call")
        yield "**A question of 3 s, then an answer, both found**", _found_exactly(call, voices)


def _hard(analyser: Analyser, entries: Sequence[Entry], calls: int, seed: int) -> Iterator[_Trial]:
    random, clips = np.random.default_rng(seed), built_calls.clips_by_speaker(entries)
    made = built_calls.hard_calls(clips, calls, random)
    trials = [trial for call in made for trial in _by_time(analyser, call, "Hard calls")]
    yield from sorted(trials, key=lambda trial: "hard calls" in trial[0])  # the kinds' rows first


def _known(analyser: Analyser, entries: Sequence[Entry], calls: int, seed: int) -> Iterator[_Trial]:
    """A speaker's last clip is their reference, as it was recorded. No call holds any of it."""
    random, clips = np.random.default_rng(seed), built_calls.clips_by_speaker(entries)
    known = {who: voice for who in clips if (voice := analyser.known_voice(clips[who][-1]))}
    rest = {who: clips[who][:-1] for who in known if len(clips[who]) > 1}
    for call in (
        *built_calls.conversations(rest, 2, calls, random),
        *built_calls.hard_calls(rest, calls, random),
    ):
        blocks = analyser.embeddings(call.as_file(), "call")
        unaided = find_voices(blocks)
        for who, speaker in enumerate(call.speakers):
            aided = find_voices(blocks, known=[known[speaker]])
            had, has = (_has_own_voice(call, who, voices) for voices in (unaided, aided))
            yield "**A known person has a voice of their own**", has
            yield "– without their reference", had
            yield "– the reference loses them their voice", had and not has
        absent = [who for who in known if who not in call.speakers]
        strangers = [known[who] for who in random.permutation(absent)[:3]]
        changed = find_voices(blocks, known=strangers) != unaided
        yield "– three known people who aren't in a call change its voices", changed


def _has_own_voice(call: Call, who: int, voices: Sequence[tuple[Range, ...]]) -> bool:
    """Whether the voice with most of a speaker's speech is theirs, and has over half of it."""
    heard = _heard(call, [Selection(ranges=ranges) for ranges in voices])
    best = heard[heard[:, who].argmax()]
    return bool(best[who] > max(_LEAST_PURITY * best.sum(), heard[:, who].sum() / 2))


def _real(analyser: Analyser, turns: Path) -> Iterator[_Trial]:
    for call in built_calls.annotated(turns):
        yield from _by_time(analyser, call, "Real conversations")


def _by_time(analyser: Analyser, call: Call, kind: str) -> Iterator[_Trial]:
    """How much of the speech that was detected is in the right voice, if each speaker gets one."""
    detected = _voice_at(call, [Selection(ranges=analyser.detector.find(call.samples).ranges)])
    spoken = detected != built_calls.NOBODY
    truth = call.truth[::_MOMENT][spoken]
    alone = truth >= 0

    def right(found: np.ndarray) -> np.ndarray:
        voices, speakers = np.arange(found.max() + 1), np.arange(len(call.speakers))
        shared = (found == voices[:, None]).astype(int) @ (truth[:, None] == speakers)
        pairs = zip(*linear_sum_assignment(shared, maximize=True), strict=True)
        return np.any([(found == voice) & (truth == who) for voice, who in pairs], axis=0)[alone]

    found = _voice_at(call, analyser.turns(call.as_file(), "call"))[spoken]
    yield f"**{kind}: one speaker's speech in the right voice, {_TIMED}**", right(found)
    yield from ((f"– {each}, {_TIMED}", right(found)) for each in call.kinds)
    count = max(int(np.sum(np.bincount(truth[alone]) >= _LEAST_MOMENTS)), 1)
    told = _voice_at(call, analyser.turns(call.as_file(), "call", count))[spoken]
    yield f"– {kind.lower()}, given the number of speakers, {_TIMED}", right(told)
    left_out = found[truth == built_calls.SEVERAL] == built_calls.NOBODY
    yield f"– {kind.lower()}, overlap in no voice, {_TIMED}", left_out


def _voice_at(call: Call, voices: Sequence[Selection]) -> np.ndarray:
    """(moment,): an index of the voices, or NOBODY."""
    return _by_sample(call, voices)[::_MOMENT]


def _by_sample(call: Call, voices: Sequence[Selection]) -> np.ndarray:
    found = np.full(len(call.truth), built_calls.NOBODY, np.int8)
    for index, voice in enumerate(voices):
        for start, end in voice.ranges:
            found[round(start * SAMPLE_RATE) : round(end * SAMPLE_RATE)] = index
    return found


def _alone(analyser: Analyser, entries: Sequence[Entry], every: int) -> Iterator[_Trial]:
    for call in built_calls.joined(built_calls.clips_by_speaker(entries)):
        split = len(analyser.turns(call.as_file(), "call")) > 1
        yield "**One speaker, split**", split
        yield f"– all their clips joined, {call.kinds[0]}", split
    for entry in entries[::every]:
        split = len(analyser.turns(entry.path)) > 1
        yield "**One speaker, split**", split
        kind = entry.condition if entry.disguised or entry.condition == "phone" else "genuine"
        yield f"– one clip, {kind}", split


class Gallery:
    """The list's suspects, to see whether the voices that were found are pure enough to search."""

    def __init__(self, analyser: Analyser, entries: Sequence[Entry]) -> None:
        self._analyser = analyser
        references = defaultdict(list)
        self._probe_samples: dict[str, int] = defaultdict(int)
        for entry in entries:
            if entry.role == REFERENCE and (known := analyser.analyse(entry.path).voiceprint):
                references[entry.speaker].append(known)
            elif entry.role == PROBE and not entry.disguised and entry.condition != "phone":
                self._probe_samples[entry.speaker] += len(built_calls.samples_of(entry.path))
        self._names = list(references)
        self._templates = np.stack([template(own) for own in references.values()])

    def searches(self, call: Call, voices: Sequence[Selection]) -> Iterator[_Trial]:
        """For each speaker whose turns hold nothing of their references."""
        heard = _heard(call, voices)
        for who, speaker in enumerate(call.speakers):
            own = call.truth == who
            if own.sum() <= self._probe_samples[speaker]:
                found = voices[int(heard[:, who].argmax())].ranges
                yield "– the speaker's voice ranks them first", self._first(call, found) == speaker
                alone = self._analyser.detector.find(call.samples * own).ranges
                yield "– their true turns do", self._first(call, alone) == speaker

    def _first(self, call: Call, ranges: tuple[Range, ...]) -> str | None:
        if not ranges:
            return None
        voiceprint = self._analyser.embed(Speech.cut(call.samples, ranges))
        return self._names[int(scores(voiceprint, self._templates).argmax())]


def _heard(call: Call, voices: Sequence[Selection]) -> np.ndarray:
    """(voice, speaker): samples."""
    truths = [Speech.cut(call.truth, voice.ranges).samples for voice in voices]
    return np.array([[np.sum(t == who) for who in range(len(call.speakers))] for t in truths])


def _found_exactly(call: Call, voices: Sequence[Selection]) -> bool:
    if len(voices) != len(call.speakers):
        return False
    heard = _heard(call, voices)
    pure = heard.max(axis=1) >= _LEAST_PURITY * heard.sum(axis=1)
    return bool(pure.all()) and len(set(heard.argmax(axis=1))) == len(voices)


def _changes_placed(call: Call, voices: Sequence[Selection]) -> Iterator[bool]:
    """For each true change, whether one was found near it, counting only the speech between."""
    found = _by_sample(call, voices)
    spoken = (found != built_calls.NOBODY) & (call.truth != built_calls.NOBODY)
    true, placed = (np.flatnonzero(np.diff(who[spoken])) for who in (call.truth, found))
    return (bool((abs(placed - change) <= _NEAR_S * SAMPLE_RATE).any()) for change in true)


def _share(row: str, trials: list[bool]) -> str:
    if trials and _TIMED in row:
        return f"{np.mean(trials):.1%}"
    return f"{sum(trials)}/{len(trials)} ({np.mean(trials):.1%})" if trials else ""


def _markdown(table: dict[str, dict[str, list[bool]]], columns: list[str]) -> str:
    rows = sorted(
        table, key=lambda row: [row.lstrip("*– ").startswith(s) for s in _ORDER], reverse=True
    )
    cells = ([row, *(_share(row, table[row][column]) for column in columns)] for row in rows)
    return markdown_table(["Recordings", *columns], cells) + "\n"


if __name__ == "__main__":
    main()
