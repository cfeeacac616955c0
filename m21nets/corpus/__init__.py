"""Many files: finding them, analysing them in workers, keeping the results, and searching."""
