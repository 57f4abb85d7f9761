"""The version of Trident, which every search records. A frozen build has no package metadata."""

VERSION = "0.9.0"

# The last release that bundled each earlier set of weights, by their SHA-256, and their folder.
EARLIER_MODELS = {
    "adccc1e0ba618e6fcc726d769c53d4b268b8255bc14c526b4b5e2416d7ea1175": (
        "0.1.0",
        "resources/trident",
    ),
    "0e79f5470ede04739ce6f0cea2e57f1c1d7413ca2f4e149c91f2f9833e6a35ad": (
        "0.2.0",
        "resources/trident",
    ),
    "bfaab2c94d1fd6e75e264f4ec7d2f566fdba76a0a06938346309fe3b4d7a1f78": (
        "0.3.0",
        "resources/trident",
    ),
    "97ec60359bb9377378bef4780945b399f0c0f9e34571c899f12b023365427afd": (
        "0.5.0",
        "resources/trident",
    ),
}
