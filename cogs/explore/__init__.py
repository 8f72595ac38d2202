"""`/explore`: its commands and message in `cog.py`, and its chart and table in `chart.py`."""
