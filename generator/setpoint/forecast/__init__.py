"""Measure the past, and predict when a loop will reach its set point."""
