"""Short training documents in which a translation depends on the neighbouring sentence."""
