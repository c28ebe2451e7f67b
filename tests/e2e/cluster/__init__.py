"""What clients and operators see of several nodes."""
