__version__ = "1.3.0"

# Part of every plug-in's version. Raise it whenever a plug-in could play differently with its source
# unchanged: a change to the driver, its generator, the order of legal moves, `steps` or `score`.
ENGINE_VERSION = "1"
