"""One preset in many repositories. Each loop runs on its own; this only writes to them and reads them."""
