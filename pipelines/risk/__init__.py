"""Risk: from past outcomes or an office's own scale to a checked model, and from that to scored people.

The modules here are what callers use. Behind them, each stage imports only those before it: `rules` (what a model
is made of), `checking`, `preparing`, `learning` and `explaining`.
"""
