"""Studies, benchmarks, training and checks. Run one from the checkout, as `python -m scripts.FOLDER.NAME`."""
