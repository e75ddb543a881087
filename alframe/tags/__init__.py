"""Tags: their schemes, what is known of them, decoding them from scores, and scoring the result."""
