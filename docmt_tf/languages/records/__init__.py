"""A file for each language that we know more of than its quotation marks, named by its code."""
