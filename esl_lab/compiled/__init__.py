"""What compiled code stands on: cached kernels, structs, vector instructions, a hash table."""
