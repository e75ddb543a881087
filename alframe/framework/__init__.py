"""What plugins implement, and how they are found, named and configured."""
