"""The neural half: text to facts. It reads and proposes; it never gives a verdict."""
