"""A small voice cloner: what protection is fitted against, and what converters are built on."""
