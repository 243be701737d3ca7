"""Theorems about a rulebook, asked of Z3.

`formulas`, `scenes` and `questions` compile; `solver` solves; `search` decodes; `prover` and `comparison` ask.
Only the last four import Z3, so a web thread can write out any question without it.
"""
