"""What the Experts page shows. Nothing here waits for mining or a sync."""
