"""The networks, and the correlator that is their floor."""
