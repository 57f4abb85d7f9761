"""Who speaks when: the speech in each channel, and the voices in that speech."""
