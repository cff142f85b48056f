"""Games, boards and moves as text: read as people type them, and written so that they read back."""
