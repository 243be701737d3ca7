"""Theorems about a rulebook, asked of Z3.

To check the encoding by eye, read `conditions`, `scenes` and `questions`, then `change`. They build
formulas with `formulas` and import no Z3, so a web thread can write out any question. `solver` is
the only module that talks to Z3, `search` turns its answers into worlds, and `prover` and
`comparison` ask the questions and re-run what they find.

`witnesses`, `because`, `truth_tables` and `mattering` spare Z3 most questions, and `lasting` asks
those whose `answers` are kept for the next proof.

`turns` says what a turn leaves remembered, and `conversations` asks where runs of turns can lead.
"""
