"""The open call's transcript, with the dialogs that make, search and compare transcripts."""
