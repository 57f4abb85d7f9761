"""Error rates on labelled recordings. Importing these modules loads no torch."""
