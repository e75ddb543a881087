"""Files in and out: what a format plugin is given, and the functions that choose one and call it."""
