"""A whole installation in one file, which either database can be restored from."""
