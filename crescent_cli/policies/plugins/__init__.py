"""Users' own code: finding it, giving it a version, and sending it to workers."""
