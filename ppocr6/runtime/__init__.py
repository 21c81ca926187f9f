"""Running networks: arrays in, arrays out, and the threads that do it."""
