"""The audit log: a hash chain of entries, each of which seals the rows that it wrote.

`Store.writing` seals whatever a transaction changes. A use case only calls `record`, to say what
the change was and who made it.
"""

from database.audit.actions import Action
from database.audit.chain import head
from database.audit.sealing import record

__all__ = ["Action", "head", "record"]
