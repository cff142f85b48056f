"""A check for each long command, and the blows that they share."""
