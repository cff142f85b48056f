"""What the `study_*.py` scripts share."""
