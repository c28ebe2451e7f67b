"""Crashes, damage, shortages and misbehaving clients, shown on a real process."""
