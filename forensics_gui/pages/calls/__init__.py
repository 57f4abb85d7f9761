"""The Calls place: the list of a case's calls, and the ways in which calls come in."""
