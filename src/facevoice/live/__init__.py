"""Who speaks now: the streaming detector behind a page on this machine."""
