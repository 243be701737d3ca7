"""From log-odds to a score between 0 and 1."""

import math


def probability(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2
