"""Handrail's client for agents that can say more than clicks."""
