"""The atlas, as data and as pages."""
