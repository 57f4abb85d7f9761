"""Every command, grouped as in `trident --help`, which therefore imports none of them.

A command's module imports slow packages inside its functions, so that its own help is quick too.
"""

import importlib

import click

# heading -> command -> (its module in this package, its line in the help)
GROUPS = {
    "Searching": {
        "demo": ("searching.demo", "Try Trident on synthetic voices."),
        "identify": ("searching.identify", "Search the gallery for each voice in each call."),
        "compare": (
            "searching.compare",
            "Compare a recording with one suspect, or another recording.",
        ),
        "batch": (
            "searching.batches",
            "Search many calls in a queue that survives an interruption.",
        ),
        "batches": ("searching.batches", "List the batches, or show the summary of one."),
        "archive": ("searching.archive", "List the calls that matched nobody."),
        "hits": (
            "searching.archive",
            "List or review the archived calls that sound like a suspect.",
        ),
        "links": ("searching.archive", "Group the archived calls that seem to share a speaker."),
    },
    "Suspects": {
        "enroll": ("gallery.enroll", "Enrol a suspect, or a case's victim, witness or officer."),
        "suspects": ("gallery.suspects", "List the suspects, or the reference clips of one."),
        "reference": (
            "gallery.suspects",
            "Accept a clip that was set aside, or overrule the disguise detector.",
        ),
        "remove": ("gallery.suspects", "Take a suspect or one clip out of the gallery."),
        "rename": ("gallery.suspects", "Give a suspect another name."),
        "merge": ("gallery.suspects", "Merge two suspects who are one person."),
        "erase": ("gallery.erase", "Erase a suspect, an archived call or a case's recordings."),
        "retention": ("gallery.retention", "List or set retention dates."),
        "hold": ("gallery.retention", "List, place or release legal holds, which block erasure."),
    },
    "Cases and reports": {
        "cases": ("cases.details", "List the cases, or the stored searches of one."),
        "case": ("cases.details", "Show or change a case's details, exhibits and notes."),
        "findings": ("cases.findings", "List who speaks in a case's calls, or review a finding."),
        "calls": ("cases.calls", "List a case's calls, or give one its details and notes."),
        "transcript": ("cases.transcript", "Make, print, search or correct calls' transcripts."),
        "report": ("cases.reports", "Write the PDF report on a case."),
        "reports": ("cases.reports", "List a case's issued reports, or save one again."),
        "laboratory": ("cases.reports", "Show or set the laboratory that reports name."),
        "export": ("cases.reports", "Write the searches of a case or a batch as CSV or JSON."),
        "bundle": ("cases.bundle", "Hand a case to another workspace, as one file."),
        "protect": ("cases.protect", "Write a copy of a recording that is harder to clone."),
    },
    "Custody": {
        "log": ("custody.audit", "List the audit log, newest first: who did what, and when."),
        "verify": ("custody.audit", "Check the database, the audit log and every evidence file."),
        "rerun": ("custody.audit", "Make stored searches again, and compare the results."),
        "backup": ("custody.backup", "Copy the workspace and verify the copy."),
        "restore": ("custody.backup", "Check a backup, and make it the workspace."),
        "encrypt": ("custody.encryption", "Encrypt the workspace under a passphrase."),
        "passphrase": ("custody.encryption", "Change the passphrase of an encrypted workspace."),
    },
    "Models and accuracy": {
        "engine": ("accuracy.engine", "Show or change the workspace's model and calibration."),
        "validate": (
            "accuracy.validate",
            "Validate and calibrate on your own labelled recordings.",
        ),
        "evaluate": ("accuracy.evaluate", "Measure error rates on labelled recordings."),
        "linkability": ("accuracy.linkability", "Measure how easy each speaker is to find."),
        "calibrate": ("accuracy.calibrate", "Fit a model's thresholds and likelihood ratios."),
        "train": ("accuracy.training", "Train a Trident model."),
        "adapt": ("accuracy.adapt", "Adapt a model to a converter that you can run."),
        "convert": ("accuracy.convert", "Convert the voices of a list, to train or test a model."),
    },
}
COMMANDS = {name: module for group in GROUPS.values() for name, (module, _) in group.items()}


def load(name: str) -> click.Command:
    """The command `name`, which its module defines as `<name>_command`."""
    return getattr(importlib.import_module(f"{__name__}.{COMMANDS[name]}"), f"{name}_command")
