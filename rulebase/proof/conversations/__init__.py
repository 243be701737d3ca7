"""Where conversations of any length can lead.

A `Goal` is something that a run of turns might reach. `runs` tries several ways of settling it.
They either find a shortest run, which is run again in the evaluator, or propose an invariant, which
counts only once `induction` has had Z3 check it. So no way of searching has to be trusted for a
proof.

`goals` and `horn` import no Z3, so a web thread can write out the question.
"""
