"""The folder of PNG files that a measuring command draws."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from app.output.target import Target, check_outside

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DPI = 130
_SOFTWARE = "Trident"
_MARK = b"tEXtSoftware\0" + _SOFTWARE.encode()  # as it stands near the start of the file


@dataclass(frozen=True)
class Plots:
    folder: Path
    workspace: Path
    prefix: str  # of each file's name
    overwrite: bool

    def prepare(self) -> None:
        """Before the long work: make the folder, and refuse a file that would be in the way."""
        check_outside(self.workspace, self.folder / f"{self.prefix}.png")
        self.folder.mkdir(parents=True, exist_ok=True)
        for path in self.folder.glob(f"{self.prefix}-*.png"):
            self._target(path).check()

    def save(self, name: str, figure: "Figure") -> None:
        png = io.BytesIO()
        figure.savefig(png, format="png", dpi=_DPI, metadata={"Software": _SOFTWARE})
        self._target(self.folder / f"{self.prefix}-{name}.png").write(png.getvalue())

    def _target(self, path: Path) -> Target:
        return Target(path, self.workspace, "an earlier plot", _is_plot, self.overwrite)


def _is_plot(path: Path) -> bool:
    with path.open("rb") as file:
        return _MARK in file.read(256)
