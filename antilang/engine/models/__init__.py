"""The models that the engine can run. `interface.py` says what one must offer."""
