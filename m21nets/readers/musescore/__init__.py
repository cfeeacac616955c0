"""The steps of reading MuseScore's files, which `formats.musescore` puts together."""
