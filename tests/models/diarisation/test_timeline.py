import numpy as np

from models.diarisation import timeline

RANGES = ((1.0, 3.0), (5.0, 6.0), (10.0, 13.0))


def test_cuts_in_the_speech_fall_at_their_places_in_the_recording():
    assert timeline.divide(RANGES, [0.5, 3.0, 4.25]) == [
        ((1.0, 1.5),),
        ((1.5, 3.0), (5.0, 6.0)),
        ((10.0, 11.25),),
        ((11.25, 13.0),),
    ]


def test_blocks_hold_their_own_samples_however_the_pieces_come(monkeypatch):
    monkeypatch.setattr(timeline, "_LONGEST_BLOCK_S", 2.5)
    samples = np.arange(6 * 16_000, dtype=np.float32)
    blocks = list(timeline.blocks(iter(np.split(samples, [7, 70_000, 70_001])), RANGES))
    assert [block.ranges for block in blocks] == [
        ((1.0, 3.0),),
        ((5.0, 6.0), (10.0, 11.0)),
        ((11.0, 13.0),),
    ]
    assert np.array_equal([block.samples for block in blocks], samples.reshape(3, -1))


def test_a_cut_moves_to_the_nearest_pause_within_reach():
    pauses = np.array([1.1, 1.3, 4.0])
    assert timeline.snapped([1.0, 1.4, 3.0, 3.8], pauses, 0.25) == [1.1, 1.3, 3.0, 4.0]
    assert timeline.snapped([1.0], np.zeros(0), 0.25) == [1.0]
