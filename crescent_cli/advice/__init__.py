"""What `play` tells a player: hints when asked, and the coach's remarks."""
