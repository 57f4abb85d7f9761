"""Writing a trained model's folder."""
