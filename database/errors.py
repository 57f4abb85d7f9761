"""Errors whose message is written for the analyst."""


class WorkspaceError(Exception):
    """The workspace can't be read or written. The message names the cause and what to do."""


class NoWorkspaceError(WorkspaceError):
    """The folder holds no workspace, and none was to be started."""


class PassphraseError(WorkspaceError):
    """The workspace is encrypted, and its passphrase is missing or wrong."""


class WrongPassphraseError(PassphraseError):
    pass


class DamagedWorkspaceError(WorkspaceError):
    """Its database or key file is damaged or missing, so the way forward is a backup."""


class NewerWorkspaceError(WorkspaceError):
    """A newer Trident wrote it."""
