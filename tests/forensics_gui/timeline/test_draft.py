import random
from dataclasses import replace

import pytest

from app.errors import CaseworkError
from forensics_gui.pages.workbench.history import History
from forensics_gui.timeline.draft import ChannelTurns, Draft

MONO = Draft().added([ChannelTurns(1, ((0, 4), (10, 14)))]).added([ChannelTurns(1, ((5, 9),))])
LEGS = Draft().added([ChannelTurns(1, ((0, 6),))]).added([ChannelTurns(2, ((4, 9),))])


def lanes(draft):
    return {voice.name: voice.ranges for voice in draft.shown}


def selecting(draft, *ranges):
    return replace(draft, selected=ranges)


def test_a_split_takes_only_that_voices_speech_in_the_selection():
    assert lanes(selecting(MONO, (3, 11)).split(1)) == {
        "Voice 1": ((0, 3), (11, 14)),
        "Voice 2": ((5, 9),),
        "Voice 3": ((3, 4), (10, 11)),
    }


@pytest.mark.parametrize(("chosen", "why"), [((5, 9), "doesn't speak"), ((0, 14), "all of")])
def test_a_split_that_would_leave_an_empty_voice_is_refused(chosen, why):
    with pytest.raises(CaseworkError, match=why):
        selecting(MONO, chosen).split(1)


def test_an_excluded_voice_stays_out_through_a_merge_or_a_split():
    barred = MONO.excluding(2, True)
    assert barred.merging(2, 1).included == barred.merging(1, 2).included == ()
    assert [voice.key for voice in selecting(barred, (5, 6)).split(2).included] == [1]


def test_voices_merged_across_channels_keep_each_part_on_its_own():
    (voice,) = LEGS.merging(2, 1).voices
    assert voice.parts == (ChannelTurns(1, ((0, 6),)), ChannelTurns(2, ((4, 9),)))


def test_a_selection_never_holds_an_excluded_voices_turns():
    barred = MONO.excluding(2, True)
    assert selecting(barred, (2, 12)).selection_parts() == (ChannelTurns(1, ((2, 5), (9, 12))),)
    assert selecting(barred, (6, 9.5)).selection_parts() == ()
    assert selecting(LEGS.excluding(2, True), (2, 8)).selection_parts() == (
        ChannelTurns(1, ((2, 8),)),
    )


def test_edits_leave_the_other_leg_of_a_call_alone():
    assert lanes(selecting(LEGS, (5, 8)).assigned(1)) == {
        "Voice 1": ((0, 8),),
        "Voice 2": ((4, 9),),
    }
    cut = replace(LEGS, selected=((5, 8),), channel=2).left_out()
    assert lanes(cut) == {"Voice 2": ((4, 5), (8, 9))}
    assert lanes(replace(cut, channel=1)) == {"Voice 1": ((0, 6),)}


def test_names_are_neither_empty_nor_shared():
    for name in ("  ", "Voice 2"):
        with pytest.raises(CaseworkError):
            MONO.renamed(1, name)
    split = selecting(MONO.renamed(1, " Voice 3 "), (0, 1)).split(1)
    assert list(lanes(split)) == ["Voice 3", "Voice 2", "Voice 4"]


def test_random_edits_give_no_moment_to_two_voices_and_all_can_be_undone():
    dice = random.Random(5)
    for _ in range(30):
        history, states = History(MONO), [MONO]
        while len(states) < 12 and history.now.voices:
            start, keys = dice.randrange(14), [voice.key for voice in history.now.voices]
            draft = selecting(history.now, (start, start + dice.randint(1, 3)))
            edits = [(Draft.split, dice.choice(keys)), (Draft.assigned, dice.choice(keys))]
            edits += [(Draft.left_out,), (Draft.gathered, draft.selection_parts())]
            edits += [(Draft.merging, *dice.sample(keys, 2))] if len(keys) > 1 else []
            edit, *arguments = dice.choice(edits)
            try:
                history.do("edit", edit(draft, *arguments))
            except CaseworkError:
                continue
            states += [history.now] if history.now != states[-1] else []
            seconds = [s for v in history.now.voices for a, b in v.ranges for s in range(a, b)]
            assert len(seconds) == len(set(seconds))
        for state in reversed(states):
            assert history.now == state
            history.undo()


def test_a_new_step_ends_redo_and_one_that_changes_nothing_is_no_step():
    history = History("a")
    history.do("first", "b")
    history.do("nothing", "b")
    history.undo()
    assert (history.now, history.undoable, history.redoable) == ("a", "", "first")
    history.do("second", "c")
    history.redo()
    assert (history.now, history.undoable, history.redoable) == ("c", "second", "")
