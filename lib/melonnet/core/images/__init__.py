"""Layers for images. Feature maps have the shape (..., height, channels, width, n).

In that order the k rows under a kernel lie side by side in memory, and so does one
pixel of all n images, which makes every step a long, plain run for NumPy.
"""
