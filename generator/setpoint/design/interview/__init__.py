"""The interview: its questions, and the order in which they come."""
