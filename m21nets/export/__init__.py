"""Results as files: tables, graph files and marked-up scores."""
