"""Propose a prompt patch on drift, and test it."""
