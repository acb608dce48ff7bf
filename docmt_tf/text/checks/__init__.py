"""What makes a translation doubtful."""
