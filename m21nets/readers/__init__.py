"""From files and music21 streams to pieces. Every reader feeds `builder.build`."""
