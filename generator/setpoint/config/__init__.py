"""Read and check what people write: `loop.yml` and skills."""
