"""From a recording to the face and the speech that are its person's."""
