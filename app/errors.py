"""What the use cases raise. Every message is written for the analyst."""

from database.errors import DamagedWorkspaceError as DamagedWorkspaceError
from database.errors import NewerWorkspaceError as NewerWorkspaceError
from database.errors import NoWorkspaceError as NoWorkspaceError
from database.errors import PassphraseError as PassphraseError
from database.errors import WorkspaceError
from database.errors import WrongPassphraseError as WrongPassphraseError
from models.errors import AudioError, ModelError, TrainingError


class CaseworkError(Exception):
    """The request can't be carried out. The message names the cause and what to do."""


class Cancelled(Exception):
    """The job was cancelled, or its workspace closed. Nothing of its last step is stored."""


# Catch these to show a message; anything else is a fault in Trident.
EXPECTED = (CaseworkError, WorkspaceError, ModelError, AudioError, TrainingError)
