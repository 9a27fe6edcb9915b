"""Input checks, threads and progress bars. Nothing here is public."""
