"""A game that is played on a web page. The page only draws what it is sent, and reports taps."""
