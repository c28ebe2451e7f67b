"""Logins, rights and what keeps users apart."""
