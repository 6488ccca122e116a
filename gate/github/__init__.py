"""Events, comment, check and sign-off."""
