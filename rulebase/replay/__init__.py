"""Deciding many cases at once, on columns, and counting what a revision changes."""
