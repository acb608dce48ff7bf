"""Plain text, whose paragraphs go back where they were."""
