"""The generated corpus, with a planted truth."""
