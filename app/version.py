"""The version of Trident, which every search records. A frozen build has no package metadata."""

VERSION = "0.2.0"

# The last release that bundled each earlier set of weights, by their SHA-256, and their folder.
EARLIER_MODELS = {
    "adccc1e0ba618e6fcc726d769c53d4b268b8255bc14c526b4b5e2416d7ea1175": (
        "0.1.0",
        "resources/trident",
    ),
}
