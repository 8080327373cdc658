"""Figures, wording and the report page."""
