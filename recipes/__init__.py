"""Scripts that make the data behind the bundled models."""
