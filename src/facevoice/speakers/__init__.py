"""Who speaks in one recording or stream."""
