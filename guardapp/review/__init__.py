"""Proofs and replays of a revision, signatures, and going live."""
