"""Using every core. Nothing here changes the maths, and no lesson needs to read it."""
