"""An index that narrows a search of the cases' text. It never decides that a case matches."""
