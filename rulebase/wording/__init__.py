"""Rules, decisions, changes and findings as sentences for a clinician."""
