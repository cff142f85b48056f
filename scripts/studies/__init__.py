"""The studies behind the pages in `results/`, and the pictures of the guide."""
