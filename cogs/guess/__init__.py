"""`/guess`: its commands and message in `cog.py`, and the texts that it can start from in `openings.py`."""
