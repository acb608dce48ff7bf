"""Where the graph runs, and how a job is fed to it."""
