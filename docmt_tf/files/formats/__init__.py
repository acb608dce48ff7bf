"""A reader for each format with markup."""
