"""Corpus formats. Each reader turns its files into one stream of pairs and boundaries."""
