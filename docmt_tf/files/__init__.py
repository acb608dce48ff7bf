"""Users' files: sentences come out, and their translations go back in."""
