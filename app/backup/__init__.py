"""Backing a workspace up, and restoring it. docs/administration.md describes the folder."""

from app.backup.making import DamagedWorkspace, back_up
from app.backup.manifest import Backup, describe_backup
from app.backup.restoring import Restored, restore

__all__ = ["Backup", "DamagedWorkspace", "Restored", "back_up", "describe_backup", "restore"]
