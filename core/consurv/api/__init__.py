"""The functions that `import consurv` offers. Pages and commands call the same ones."""
