"""SavedModels for TF Serving, and the client of a running server."""
