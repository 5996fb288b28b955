"""Tables and figures of the models, metrics, runs and groups that a user chooses."""
