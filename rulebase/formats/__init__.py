"""Rulebooks and cases as files."""
