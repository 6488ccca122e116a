"""A CI quality gate for LLM prompts."""
