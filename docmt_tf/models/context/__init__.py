"""The ways in which a network reads other sentences. `mechanism.py` has their one interface."""
