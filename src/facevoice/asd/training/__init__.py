"""Batches, augmentation and losses of each model."""
