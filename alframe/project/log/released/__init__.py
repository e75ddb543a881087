"""Opens the projects of releases 0.1.0 (format 1) and 0.2.0 (format 2). Nothing else needs to know of them."""
