"""Write a first config, starter cases and the GitHub files into a repository."""
