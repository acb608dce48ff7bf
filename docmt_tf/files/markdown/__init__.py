"""Markdown and MDX, with what site generators and note apps add to them."""
