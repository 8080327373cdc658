"""The Lightning harness that every trained model uses."""
