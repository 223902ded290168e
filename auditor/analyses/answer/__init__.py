"""The answer in plain words, which an audit, a comparison and a report all give alike."""
