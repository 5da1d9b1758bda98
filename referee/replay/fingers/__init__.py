"""Draw the fingers on a dispute sheet, with MediaPipe. They decide nothing."""
