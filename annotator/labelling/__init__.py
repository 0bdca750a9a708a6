"""Sentences, who labels which, and their answers."""
