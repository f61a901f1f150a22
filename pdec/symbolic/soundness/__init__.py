"""Whether a problem has one answer: refuse what can be shown wrong, warn of what cannot be told."""
