"""The commands of `spanloop`."""
