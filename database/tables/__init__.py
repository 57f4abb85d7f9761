"""Every table of the database. A change here needs a script in `database/migrations/versions`.

Only those scripts create tables. Importing any module here registers all the tables, since foreign
keys refer to them by name.
"""

from database.tables import (  # noqa: F401
    audit,
    batches,
    calls,
    cases,
    findings,
    gallery,
    imports,
    people,
    privacy,
    recordings,
    results,
    settings,
    transcripts,
)
