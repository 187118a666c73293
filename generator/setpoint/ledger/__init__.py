"""Run records, and everything that is derived from them."""
