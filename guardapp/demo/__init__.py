"""A synthetic rulebook and synthetic cases, none clinically validated, for a first look."""
