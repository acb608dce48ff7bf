"""From strings to strings: the graph that `translate` runs and `export` saves."""
