"""How agents get in: the DevTools gateway and the control socket. Nothing here can approve."""
