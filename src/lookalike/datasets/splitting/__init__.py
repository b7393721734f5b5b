"""Dividing a data set into training, validation and test sets that share no picture."""
