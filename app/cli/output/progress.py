"""Progress on stderr."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click
from tqdm import tqdm

from app.job import Job, Progress

_LAYOUT = "{percentage:3.0f}% |{bar:20}| {elapsed} {desc}"


@contextmanager
def progress_bar() -> Iterator[Job]:
    """A job whose progress is drawn while stderr is a terminal, and wiped at the end."""
    on_terminal = sys.stderr is not None and sys.stderr.isatty()
    with tqdm(total=1.0, bar_format=_LAYOUT, leave=False, disable=not on_terminal) as bar:

        def draw(progress: Progress) -> None:
            bar.n = progress.fraction
            bar.set_description_str(progress.text)

        yield Job(draw)


def say(text: str, err: bool = False) -> None:
    """Print without tearing the bar."""
    with tqdm.external_write_mode():
        click.echo(text, err=err)
