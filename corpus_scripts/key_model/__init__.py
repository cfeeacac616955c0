"""Training and evaluating the key network; `docs/key-model.md` gives the commands."""
