"""Tables of votes: each row has two models, and which of them won."""
