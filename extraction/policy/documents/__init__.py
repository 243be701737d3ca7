"""From a file to its headings, paragraphs, lists and tables, with every word kept."""
