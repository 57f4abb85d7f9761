"""Protected copies, which are slow to make and so are kept between runs."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

import models.protection
from models.drafts import replacing
from models.model import bundled_model
from models.protection.generator import WEIGHTS
from models.protection.protector import Protector
from models.protection.strength import Strength
from models.units import Floats


@dataclass(frozen=True, eq=False)
class Copy:
    samples: Floats
    # By the application's own clone check:
    passed_before: bool
    stopped: bool


class Copies:
    """A file is named by its sound and strength, and by protection's code and weights."""

    def __init__(self, protector: Protector, folder: Path) -> None:
        self._protector, self._folder = protector, folder
        files = [*sorted(Path(models.protection.__file__).parent.rglob("*.py")), WEIGHTS]
        self._method = b"".join(map(Path.read_bytes, files)) + bundled_model().sha256.encode()
        folder.mkdir(parents=True, exist_ok=True)

    def protected(self, samples: Floats, speech: Floats, strength: Strength) -> Copy:
        """`samples` under the filter that is fitted on `speech`."""
        key = self._method + samples.tobytes() + repr(strength).encode() + speech.tobytes()
        path = self._folder / f"{hashlib.sha256(key).hexdigest()[:24]}.npz"
        if not path.exists():
            fitted = self._protector.fit(speech, strength)
            check = [fitted.check.passed_before, fitted.check.stopped]
            with replacing(path) as draft, draft.open("wb") as file:
                np.savez(file, samples=samples + fitted.filter.change(samples), check=check)
        with np.load(path) as kept:
            return Copy(kept["samples"], *kept["check"].tolist())

    def unrefined(self, samples: Floats, speech: Floats, strength: Strength) -> Floats:
        """Under the generator's filter alone, which is quick to make."""
        proposed = replace(self._protector.unrefined(speech), limit_db=strength.limit_db)
        return samples + proposed.change(samples)
