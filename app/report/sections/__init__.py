"""The sections of a case report, a module each. `app.report.document` puts them in order."""
