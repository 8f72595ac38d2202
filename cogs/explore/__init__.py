"""`/explore`: its commands and message in `cog.py`, and what the message can show in `panels.py`."""
