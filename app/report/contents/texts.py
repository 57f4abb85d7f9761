"""The names, hashes and texts that a report is made from."""

from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any

from app.records import Search
from app.report.contents import Contents, named_suspect
from app.report.contents.tries import Result


def texts_for_erasure(contents: Contents) -> list[str]:
    """An erasure can't read a PDF, so it matches these texts to find the stored copy."""
    tries = [_as_listed(result) for each in contents.tries.values() for result in each.results]
    own = replace(contents, tries={}, calibrations={})
    return sorted(set(_texts([own, tries])) - {""})


def _as_listed(result: Result) -> Result:
    """The list of tries names only the suspect whom an outcome names."""
    if isinstance(result, Search):
        suspect = named_suspect(result)
        return replace(result, candidates=(suspect,) if suspect else (), imitated=())
    return result


def _texts(held: Any) -> Iterator[str]:
    if isinstance(held, str):
        yield str(held)
    elif is_dataclass(held):
        yield from _texts([getattr(held, each.name) for each in fields(held)])
    elif isinstance(held, Mapping):
        yield from _texts([*held.keys(), *held.values()])
    elif isinstance(held, list | tuple | set | frozenset):
        for each in held:
            yield from _texts(each)
