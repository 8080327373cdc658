"""Scoring a split, and the measures of it."""
