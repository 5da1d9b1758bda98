"""The jobs that the web pages, the command line and the Python API share. They use no HTTP and no terminal."""
