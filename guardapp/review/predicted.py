"""What revisions' replays predicted, read without the rest of their reviews."""

from collections.abc import Collection

from guardapp.review.models import Review
from rulebase.replay.rates import Moves


def predicted_moves(revision_ids: Collection[int]) -> dict[int, Moves]:
    """By revision, from its current review. Absent if that replay is unfinished or had no cases."""
    reviews = Review.objects.filter(revision__in=revision_ids).order_by("pk")
    rows = reviews.values_list("revision", "replay__hash", "replay__report__moves")
    current = {revision: moves if is_finished else None for revision, is_finished, moves in rows}
    finished = {revision: Moves(moves) for revision, moves in current.items() if moves}
    return {revision: moves for revision, moves in finished.items() if moves.cases}
