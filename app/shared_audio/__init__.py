"""Audio that two recordings share, such as a notice, says nothing of who spoke. It is left out."""
