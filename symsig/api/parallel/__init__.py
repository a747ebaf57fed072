"""Many signatures at once: batches and the atlas, and the processes that compute them."""
