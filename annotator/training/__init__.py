"""The learning half of the loop. Only `encoders`, `live`, `rounds` and `window` need torch."""
