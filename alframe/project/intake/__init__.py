"""The ways into the log: people's answers, files and guesses, and copies of what is said in other tools."""
