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

# Click leaves these paths unchecked, since the code that opens one gives the better error.
FILE = click.Path(dir_okay=False, readable=False, path_type=Path)
PATH = click.Path(readable=False, path_type=Path)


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
    type=FILE,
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

verbose_option = click.option(
    "--verbose", "-v", is_flag=True, help="Also print the quality, every rate, and the model."
)

yes_option = click.option("--yes", "-y", is_flag=True, help="Don't ask for confirmation.")

include_option = click.option(
    "--include", metavar="NAME", multiple=True, help="Don't mask this suspect."
)

closed_set_option = click.option(
    "--closed-set", is_flag=True, help="Rank everyone, with no threshold."
)

overwrite_option = click.option(
    "--overwrite", is_flag=True, help="Replace the file that is there, whatever it holds."
)


def output_option(metavar: str, help: str, required: bool = True) -> Callable[[Command], Command]:
    return click.option("-o", "--output", metavar=metavar, required=required, type=FILE, help=help)


def count_given(*choices: object) -> int:
    """How many of these options or arguments the user gave."""
    return sum(choice is not None and choice is not False for choice in choices)


def row_number(given: Any) -> int:
    """The type of a row's id. A bare `IntRange` would print its huge bound in the help."""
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
    """A callback that turns a refusal by `check` into a usage error, with exit status 2."""

    def callback(
        context: click.Context, parameter: click.Parameter, value: str | None
    ) -> Value | None:
        try:
            return None if value is None else check(value)
        except CaseworkError as error:
            raise click.BadParameter(str(error)) from error

    return callback


case_name = checked_by(partial(clean_name, of="case"))

case_option = click.option(
    "--case",
    metavar="NAME",
    default=DEFAULT_CASE,
    show_default=True,
    callback=case_name,
    help="The case to store it in. It is opened if it is new.",
)

examiner_option = click.option(
    "--examiner",
    metavar="NAME",
    default="",
    callback=checked_by(clean_examiner),
    help="The examiner to record.",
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


def _sign(context: click.Context, parameter: click.Parameter, value: str | None) -> None:
    # TRIDENT_EXAMINER counts only at the top level, or it would override a name given there.
    given = context.get_parameter_source("signer") is ParameterSource.COMMANDLINE
    if (given or not context.parent) and (
        name := checked_by(clean_examiner)(context, parameter, value)
    ):
        from database.audit import default_examiner

        token = default_examiner.set(name)
        context.call_on_close(lambda: default_examiner.reset(token))


# The --examiner of a command whose records have no examiner: only the audit log takes the name.
signer_option = click.option(
    "--examiner",
    "signer",
    metavar="NAME",
    envvar="TRIDENT_EXAMINER",
    callback=_sign,
    expose_value=False,
    help="Whom the audit log names.",
)
