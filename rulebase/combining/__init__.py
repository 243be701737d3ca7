"""Adding one whole rulebook, "theirs", to another, "ours".

An item that both have is shared. One that only looks the same is a clash, which is always reported.
Where every clash keeps both, each check of either rulebook stands in exactly the cases in which it
stood before. That is so of one turn: a reply that one side's check holds back is remembered as held
by both.
"""

from rulebase.combining.combination import Combination, combine, propose
from rulebase.combining.ledger import Clash, Place, Settlement, title_of

__all__ = ["Clash", "Combination", "Place", "Settlement", "combine", "propose", "title_of"]
