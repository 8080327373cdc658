"""Face tracks and their sound: reading, describing, storing and splitting them."""
