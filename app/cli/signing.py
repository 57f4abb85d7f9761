"""`--examiner` for commands whose results keep no examiner of their own."""

import click
from click.core import ParameterSource

from app.cli.options import checked_by
from app.names import clean_examiner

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
