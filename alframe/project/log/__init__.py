"""What is stored: texts, labels, and the log of who said what. Nothing in the log is ever changed."""
