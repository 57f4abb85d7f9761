"""Where a command gets a passphrase: a file, the environment or the keyboard.

It is never an argument, which other users and the shell's history would see.
"""

import os
import sys
from functools import partial
from pathlib import Path

import click

from database.errors import PassphraseError, WrongPassphraseError
from database.files import keys
from database.files.keys import Key

VARIABLE = "TRIDENT_PASSPHRASE"
_MOST_BYTES = 4096
_TRIES = 3
_SOURCE = "trident.passphrases"


class Passphrases:
    """Supplies the key of each workspace that a command opens, asking the user at most once."""

    def __init__(self) -> None:
        self.file: Path | None = None
        self.expects_plain = False
        self._given: str | None = None
        self._keys: dict[Path, Key] = {}

    def given(self) -> str | None:
        if self._given is None:  # the file may be a pipe, which can be read only once
            self._given = read_passphrase(self.file) if self.file else os.environ.get(VARIABLE)
        return self._given or None

    def given_for(self, folder: Path) -> str | None:
        """The given passphrase, with a warning if `folder` is a workspace that isn't encrypted."""
        if self.given() and not self.expects_plain and not keys.is_encrypted(folder):
            from database.store import DATABASE

            if (folder / DATABASE).exists():
                self.expects_plain = True  # so that the warning comes once
                click.echo(
                    f"A passphrase was given, but {folder} isn't encrypted. "
                    "`trident encrypt` encrypts it.",
                    err=True,
                )
        return self.given()

    def __call__(self, folder: Path) -> str | Key | None:
        if not keys.is_encrypted(folder):
            return self.given_for(folder)
        if folder not in self._keys:
            self._keys[folder] = self._unlock(folder)
        return self._keys[folder]

    def _unlock(self, folder: Path) -> Key:
        if given := self.given():
            return keys.unlock(folder, given)
        tries = _TRIES
        while passphrase := typed(f"Passphrase of {folder}"):
            try:
                return keys.unlock(folder, passphrase)
            except WrongPassphraseError:
                if not (tries := tries - 1):
                    raise
                click.echo("That is not its passphrase.", err=True)
        raise PassphraseError(
            f"The workspace {folder} is encrypted. Give its passphrase with --passphrase-file or "
            f"in {VARIABLE}, or run the command in a terminal."
        )


def passphrases_of(context: click.Context) -> Passphrases:
    """The command's `Passphrases`, which is the database's source of keys until it ends."""
    if _SOURCE not in context.meta:
        source = context.meta[_SOURCE] = Passphrases()
        reset = partial(keys.key_source.reset, keys.key_source.set(source))
        context.find_root().call_on_close(reset)
    return context.meta[_SOURCE]


def read_passphrase(path: Path) -> str:
    """A file's one line, without a byte-order mark or a line end."""
    try:
        with path.expanduser().open("rb") as file:
            content = file.read(_MOST_BYTES + 1)
        text = content.decode("utf-8-sig").strip("\r\n")
    except OSError as error:
        raise PassphraseError(f"{path} can't be read: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise PassphraseError(f"{path} isn't UTF-8 text. Save the passphrase as UTF-8.")
    if len(content) > _MOST_BYTES or len(text.splitlines()) != 1:
        raise PassphraseError(f"{path} must hold the passphrase on one line, and nothing else.")
    return text


def typed(prompt: str, confirm: bool = False) -> str | None:
    """Ask for a passphrase. Returns None if there is no terminal to ask on."""
    if not on_terminal():
        return None
    return str(click.prompt(prompt, hide_input=True, confirmation_prompt=confirm, err=True))


def new_passphrase(given: str | None, option: str) -> str:
    passphrase = given or typed("New passphrase", confirm=True)
    if passphrase is None:
        raise PassphraseError(f"Give the new passphrase with {option}, or run this in a terminal.")
    keys.check_new_passphrase(passphrase)
    return passphrase


def on_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()
