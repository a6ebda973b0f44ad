"""Layouts learned from corrections."""
