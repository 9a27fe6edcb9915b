"""Distances, landmarks, neighbour search and solvers. Nothing here is public."""
