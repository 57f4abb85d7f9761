"""The colours of a chart or a page."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Palette:
    """The defaults are for paper. The window passes its theme's colours."""

    background: str = "#ffffff"
    text: str = "#17202c"
    muted: str = "#515d6e"
    line: str = "#cfd6e0"
    accent: str = "#1f4e86"
    quiet: str = "#7787a0"
    attention: str = "#985200"
    attention_wash: str = "#fff3dd"


PAPER = Palette()
