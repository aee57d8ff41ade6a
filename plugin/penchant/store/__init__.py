"""The SQLite database that everything else can be rebuilt from."""
