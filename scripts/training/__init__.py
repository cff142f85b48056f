"""The parts of `train.py` and `train_face_down.py`."""
