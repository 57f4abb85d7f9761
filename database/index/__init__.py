"""The FAISS index of the gallery's templates, and the file that caches it."""
