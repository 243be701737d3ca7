"""The live guardrail: the decision API and the clinicians' queue."""
