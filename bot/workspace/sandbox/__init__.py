"""Confines the commands of the repository and the model. `choose` picks a `Sandbox`."""
