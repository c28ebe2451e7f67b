"""What the end-to-end tests drive Leat with: a server process, clients and patience."""
