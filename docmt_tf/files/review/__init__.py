"""A person's part in a translation: the review file, the memory, and corrections that stay."""
