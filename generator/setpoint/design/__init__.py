"""Design a loop: by asking at a terminal, or from a preset and the scan's defaults."""
