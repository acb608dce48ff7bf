"""Agreement between the nouns and pronouns that a model writes."""
