"""Deriving calls and findings from the stored searches, hits, links and reviews.

None of it needs the engine, so an upgrade, an import and an erasure use it too. `filing` gives each
searched voice its finding, and `settling` works out what a finding says.
"""
