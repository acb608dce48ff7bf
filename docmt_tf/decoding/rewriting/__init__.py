"""Rewrites sentences into the form that models know best, and translations back."""
