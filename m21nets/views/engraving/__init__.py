"""Staff notation of a note table, drawn by verovio."""
