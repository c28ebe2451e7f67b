"""`leat backup` and `leat restore`."""
