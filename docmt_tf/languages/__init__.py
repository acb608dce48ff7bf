"""What we know of each language, as data, and the words and sentences of plain text."""
