"""The pages and the JSON API that the daemon serves on loopback."""
