"""Voice converters that make training data. The running application imports none of this."""
