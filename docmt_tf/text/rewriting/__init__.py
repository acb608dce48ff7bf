"""What models misread is rewritten for them, and gets its form back afterwards."""
