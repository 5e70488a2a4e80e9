"""melonnet beside the libraries that a student would use instead: `make bench`."""
