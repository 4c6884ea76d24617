"""Holds, parks and releases requests and socket messages. It decides nothing."""
