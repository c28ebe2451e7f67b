"""HTTP itself, as real clients speak it."""
