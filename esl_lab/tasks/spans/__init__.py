"""Tasks that find spans by filtering and ranking: `clause`, and `chunk` with that method."""
