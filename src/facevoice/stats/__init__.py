"""Splits, intervals and permutations."""
