"""The plain words of a report."""
