"""Speech detection and MFCCs."""
