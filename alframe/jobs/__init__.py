"""Whole jobs, from files to files, as the commands and Python both do them."""
