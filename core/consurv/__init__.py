"""Contrastive survival learning."""
