"""What the summary and the report say of a run: a topic for each question of a project."""
