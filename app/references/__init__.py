"""Which of a suspect's clips make their template, and an examiner's rulings on them."""
