"""Raw text: cutting it into tokens and sentences, and moving between tokens and character offsets."""
