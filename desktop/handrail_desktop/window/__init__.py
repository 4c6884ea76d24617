"""The Qt app. `app.run_window` starts it."""
