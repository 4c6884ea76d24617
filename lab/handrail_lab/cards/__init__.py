"""Evaluation cards: what a set of trials shows, and what it cannot."""
