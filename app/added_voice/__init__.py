"""Adding another maker's speaker model to Trident's. docs/validation.md describes it."""
