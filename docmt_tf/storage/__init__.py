"""Bytes on disk: reading text, writing whole files, checksums and caches."""
