"""A report's charts."""
