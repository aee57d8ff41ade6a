"""The whole product on an invented person's data."""
