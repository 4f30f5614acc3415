"""Online learners and the epoch loop that they share."""
