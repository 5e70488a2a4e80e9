"""A notebook in another language, and the catalogs that it is made from."""
