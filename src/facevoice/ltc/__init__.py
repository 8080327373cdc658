"""The liquid time-constant network and its classifier."""
