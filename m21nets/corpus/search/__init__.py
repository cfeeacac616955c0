"""Finding a melody or a progression, exactly or with errors."""
