"""The installation as a whole: backups, health, and its connections' security."""
