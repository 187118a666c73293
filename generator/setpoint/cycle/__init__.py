"""The act and verify jobs: a plan in, a result out. It knows nothing of GitHub."""
