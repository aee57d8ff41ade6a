"""Has the system start the daemon at login, and again if it fails."""
