"""Finding the rows and texts that an erasure reaches, and blanking them."""
