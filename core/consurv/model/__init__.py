"""Features, time grid, network, losses, training and the ConSurv estimator."""
