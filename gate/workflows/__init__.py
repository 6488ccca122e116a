"""What a user asks for, one module each."""
