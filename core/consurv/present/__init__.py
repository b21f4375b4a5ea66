"""Results as sentences and tables, the same for pages, commands and documents."""
