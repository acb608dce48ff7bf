"""Subtitles, whose sentences may span cues."""
