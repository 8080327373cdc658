"""Listing a corpus, decoding its files and cleaning them."""
