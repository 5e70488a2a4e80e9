"""Exercise 5.10."""
