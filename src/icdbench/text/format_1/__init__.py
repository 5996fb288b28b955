"""The cue and sentence rules that stored models of format 1 were fitted with.

Under other rules such a model would give other scores, so these must never change.
"""
