"""`master`: a player that looks only as hard as its score says it must."""
