"""Who speaks when: the streaming detector, and its use on video files."""
