"""Services with posts and followers."""
