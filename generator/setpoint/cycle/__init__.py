"""One run of a loop: gate, act, verify and publish, in a workflow or on a developer's machine."""
