"""Everything that knows numba's or LLVM's insides."""
