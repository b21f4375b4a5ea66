"""The rival methods, on the same features, trainer and curves as ConSurv."""
