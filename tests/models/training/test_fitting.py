import numpy as np
import pytest

from models.engines.encoder import Encoding
from models.errors import TrainingError
from models.network.pronunciation import PronunciationSize
from models.training.data.clips import WholeClip
from models.training.fitting.heads import fit_heads
from models.training.speech.shard import Label


@pytest.mark.parametrize(
    ("speakers", "lines", "message"),
    [
        ("ab", ["", "GSM-FR"], "3 or more speakers, and there are 2"),
        ("abc", [""], "clips over poor lines, and there are none"),
    ],
)
def test_clips_that_cannot_fit_the_heads_are_refused_with_the_cause(speakers, lines, message):
    clips = [
        WholeClip(Label(speaker, line=line), original=not line, read=None, extract_features=None)
        for speaker in speakers
        for line in lines
    ]
    vector = np.ones(2, np.float32)
    encoding = Encoding(vector, vector, vector, None, None, 0.0, vector)
    with pytest.raises(TrainingError, match=message):
        fit_heads(clips, [encoding] * len(clips), PronunciationSize())
