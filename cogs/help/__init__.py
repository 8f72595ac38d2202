"""`/help`: its commands and pages in `cog.py`, and its words in `lessons.py`."""
