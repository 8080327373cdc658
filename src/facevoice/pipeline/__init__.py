"""What the Snakefile needs to plan a run. Every job parses it, so imports stay light."""
