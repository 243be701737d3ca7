"""All views, forms and presenters, a folder for each area."""
