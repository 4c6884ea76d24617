"""Scripted reference agents. They check the instrument, and say nothing about any model."""
