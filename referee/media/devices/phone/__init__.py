"""A phone's browser as a camera and a microphone."""
