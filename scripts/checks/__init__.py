"""Checks that take too long for the tests."""
