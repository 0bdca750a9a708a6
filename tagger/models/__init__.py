"""Inputs, networks and recipes; the trained tagger; saving and loading it."""
