"""Every figure. Results reach these through their `plot` methods."""
