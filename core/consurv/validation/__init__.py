"""A model on patients whom it has never seen, and any other model's risks."""
