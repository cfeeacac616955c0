"""What search and similarity look in: columns of notes, chords and melodies, on disk or not."""
