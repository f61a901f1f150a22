"""What `pdec check` says and draws about a problem."""
