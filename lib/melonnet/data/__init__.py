"""The bundled data sets, and the reader for your own tables."""
