"""The opponents of Table 1, in our own reading and on our frozen encoders."""
