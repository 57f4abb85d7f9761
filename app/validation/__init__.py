"""Validation on a lab's own labelled recordings. docs/validation.md describes it."""

from app.validation.measure import validate
from app.validation.record import Group, Validation
from app.validation.report import write_validation_report
from app.validation.tabulation import NumberTable, tables

__all__ = ["Group", "NumberTable", "Validation", "tables", "validate", "write_validation_report"]
