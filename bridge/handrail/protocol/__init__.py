"""The messages that cross Handrail's sockets."""
