"""Printing: progress on stderr, and lists as text or as lines of JSON."""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import click
from tqdm import tqdm

from app.job import Job, Progress

_BAR = "{percentage:3.0f}% |{bar:20}| {elapsed} {desc}"


@contextmanager
def progress_bar() -> Iterator[Job]:
    """A job whose progress is drawn while stderr is a terminal, and wiped at the end."""
    with tqdm(total=1.0, bar_format=_BAR, leave=False, disable=not sys.stderr.isatty()) as bar:

        def draw(progress: Progress) -> None:
            bar.n = progress.fraction
            bar.set_description_str(progress.text)

        yield Job(draw)


def say(text: str, err: bool = False) -> None:
    """Print while a progress bar may be showing, without tearing it."""
    with tqdm.external_write_mode():
        click.echo(text, err=err)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        say(f"Warning: {warning}", err=True)


def echo_listing(
    as_json: bool, items: Iterable[object], lines: Iterable[str], empty: str = ""
) -> None:
    """Print each item as a line of JSON, or else the lines of text, or `empty` if there is none."""
    for line in map(json.dumps, items) if as_json else list(lines) or [empty]:
        click.echo(line)
