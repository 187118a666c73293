"""The loop on GitHub: observe its pull requests, publish a verified change, and keep them in order."""
