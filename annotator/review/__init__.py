"""Making sure of the gold: search, agreement, review, likely mistakes and bulk changes."""
