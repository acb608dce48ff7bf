"""From token ids to token ids: the beam, passes over a document, and the scorer."""
