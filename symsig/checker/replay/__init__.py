"""Scripts replayed step by step, with their imports, and the verdict that each block earns."""
