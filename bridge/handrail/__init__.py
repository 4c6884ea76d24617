"""Handrail's client for agents that can say more than clicks. The names here are the whole public Python API."""

from handrail.protocol.control import Decision, Finished, Limits, Outcome, Problem, ProblemDetails, Standing
from handrail.protocol.intent import ErrandResult
from handrail.sdk.blocking import Client, Task
from handrail.sdk.client import AsyncClient, AsyncTask

__all__ = [
    "AsyncClient",
    "AsyncTask",
    "Client",
    "Decision",
    "ErrandResult",
    "Finished",
    "Limits",
    "Outcome",
    "Problem",
    "ProblemDetails",
    "Standing",
    "Task",
]
