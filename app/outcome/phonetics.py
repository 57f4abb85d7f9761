"""What the window and the report say beside pictures of a voice."""

AIDS_ONLY = (
    "Pitch, formants, spectra and speaking rates are aids to the ear, and no evidence of identity "
    "by themselves. They vary with the words, the mood, the line and any disguise, and many people "
    "share them."
)
TRACKS_KEY = (
    "On a spectrogram, the blue line is the pitch and the dots are the first three formants."
)
