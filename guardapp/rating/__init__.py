"""Dual rating and adjudication, and what the resulting labels say about the readers."""
