"""Finding a win by way of an *agenda*: an order in which the chains leave. It proves nothing if it fails."""
