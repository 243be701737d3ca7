"""Rulebooks, their members, drafts and revisions."""
