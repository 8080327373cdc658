"""The k-sweep and the test of face-voice agreement."""
