"""The PLS model from action units to landmarks."""
