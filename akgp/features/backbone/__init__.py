"""The generative backbone: a Hugging Face image-text-to-text model, and its cached answers."""
