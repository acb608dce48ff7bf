"""Trains and compares every system of the two papers."""
