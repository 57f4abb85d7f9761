"""The panels and dialogs for retention dates, legal holds and erasure."""
