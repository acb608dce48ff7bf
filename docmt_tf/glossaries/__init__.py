"""Users' terms, and the files that hold them."""
