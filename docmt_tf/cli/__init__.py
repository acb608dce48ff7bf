"""The command line: its flags, their checks and the modes."""
