"""Spans, tokens, sentences and tag schemes."""
