"""Precision, recall and F1, and how far to trust a difference in them."""
