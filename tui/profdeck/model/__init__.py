"""Frozen values and small helpers that the layers share."""
