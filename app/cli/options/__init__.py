"""Options and argument types that commands share."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import click
from click.core import ParameterSource

from app.errors import CaseworkError
from app.names import DEFAULT_CASE, clean_examiner, clean_name, printable

Value = TypeVar("Value")
Command = TypeVar("Command", bound=Callable[..., Any])


def _workspace(context: click.Context, parameter: click.Parameter, value: str | None) -> Path:
    if value is not None:
        if not value.strip():  # an unset variable in a script; Path("") is the current folder
            raise click.BadParameter("The folder's name is empty.")
        return Path(value)
    if context.parent and "workspace" in context.parent.params:  # given before the command's name
        return context.parent.params["workspace"]
    from app.folders import default_workspace

    return default_workspace()


_folder_option = click.option(
    "--workspace",
    metavar="DIR",
    type=click.Path(file_okay=False, readable=False),
    callback=_workspace,
    help="The workspace folder. By default, one in your data folder.",
)


def _passphrase_file(context: click.Context, parameter: click.Parameter, file: Path | None) -> None:
    from app.cli.options.passphrases import passphrases_of

    source = passphrases_of(context)
    on_the_line = context.get_parameter_source("passphrase_file") is ParameterSource.COMMANDLINE
    if on_the_line or source.file is None:
        source.file = file


_passphrase_option = click.option(
    "--passphrase-file",
    metavar="FILE",
    envvar="TRIDENT_PASSPHRASE_FILE",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    callback=_passphrase_file,
    expose_value=False,
    help="Read an encrypted workspace's passphrase from this file, instead of asking.",
)


def workspace_option(command: Command) -> Command:
    """The folder, and the passphrase of whichever workspace the command opens."""
    return _folder_option(_passphrase_option(command))


json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print one line of JSON for each item."
)

overwrite_option = click.option(
    "--overwrite", is_flag=True, help="Replace the file that is there, whatever it holds."
)


def row_number(given: Any) -> int:
    """An argument type for what SQLite can number. An `IntRange` shows its bounds in the help."""
    return click.IntRange(1, 2**63 - 1).convert(given, None, None)


top_option = click.option(
    "--top",
    type=click.IntRange(min=0),
    default=5,
    show_default=True,
    metavar="K",
    help="How many candidates to list; 0 lists them all.",
)


def checked_by(
    check: Callable[[str], Value],
) -> Callable[[click.Context, click.Parameter, str | None], Value | None]:
    """A callback that makes what `check` refuses a wrong call, with exit status 2."""

    def callback(
        context: click.Context, parameter: click.Parameter, value: str | None
    ) -> Value | None:
        try:
            return None if value is None else check(value)
        except CaseworkError as error:
            raise click.BadParameter(str(error)) from error

    return callback


case_option = click.option(
    "--case",
    metavar="NAME",
    default=DEFAULT_CASE,
    show_default=True,
    callback=checked_by(partial(clean_name, of="case")),
    help="The case to store it in. It is opened if it is new.",
)

examiner_option = click.option(
    "--examiner",
    metavar="NAME",
    default="",
    callback=checked_by(clean_examiner),
    help="Whose name is put to it.",
)


def rate_option(flag: str, meaning: str) -> Callable[[Any], Any]:
    return click.option(
        flag,
        metavar="RATE",
        default="1%",
        show_default=True,
        callback=checked_by(_rate),
        help=f"{meaning}, as 0.01 or 1%.",
    )


def _rate(text: str) -> float:
    from app.outcome.false_leads import check_false_lead_rate

    number = text.strip().removesuffix("%")
    try:
        rate = float(number) if number == text.strip() else round(float(number) / 100, 12)
    except ValueError:
        raise CaseworkError(f"{printable(text)} is not a rate. Write it as 0.01 or 1%.") from None
    return check_false_lead_rate(rate)


_checked = checked_by(clean_examiner)


def _sign(context: click.Context, parameter: click.Parameter, value: str | None) -> None:
    # The variable is read before the command's name, where a given name overrides it.
    given = context.get_parameter_source("signer") is ParameterSource.COMMANDLINE
    if (given or not context.parent) and (name := _checked(context, parameter, value)):
        from database.sqlite.sealing import signer

        token = signer.set(name)
        context.call_on_close(lambda: signer.reset(token))


signer_option = click.option(
    "--examiner",
    "signer",
    metavar="NAME",
    envvar="TRIDENT_EXAMINER",
    callback=_sign,
    expose_value=False,
    help="Whom the audit log names.",
)
