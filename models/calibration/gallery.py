"""The suspects that a call is compared with."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.calibration.conditions import Condition
from models.units import Floats
from models.voiceprint import Voiceprint, template


def sounds_disguised(references: Sequence[Voiceprint]) -> bool:
    """Whether half or more of a suspect's references are detected as disguised."""
    return 2 * sum(bool(Condition.of(each).disguised) for each in references) >= len(references)


@dataclass(frozen=True, eq=False)
class Gallery:
    """The arrays of a large gallery need hold only the suspects who score best against the call."""

    templates: Floats  # (suspect, dimension)
    references: np.ndarray  # (suspect,): how many each has
    narrowband: np.ndarray  # (suspect,): whether any of them is telephone-band
    size: int  # how many suspects were searched, which may be more than the arrays hold
    disguised: np.ndarray | bool = False  # (suspect,): as `sounds_disguised` says

    @classmethod
    def of(cls, suspects: Sequence[Sequence[Voiceprint]]) -> "Gallery":
        """From each suspect's references."""
        return cls(
            np.array([template(references) for references in suspects]),
            np.array([len(references) for references in suspects]),
            np.array([any(v.narrowband for v in references) for references in suspects]),
            len(suspects),
            np.array([sounds_disguised(references) for references in suspects]),
        )
