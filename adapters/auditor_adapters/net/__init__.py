"""Files on servers: the Hugging Face Hub, GitHub and plain URLs."""
