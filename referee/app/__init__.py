"""The jobs, for a page, a command or Python to call. They know no HTTP and no terminal."""
