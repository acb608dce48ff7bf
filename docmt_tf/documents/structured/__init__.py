"""Files with markup. Each reader finds paragraphs, and says how each is written back in place."""
