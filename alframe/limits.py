"""Every limit on input, in one place. Input past a limit is refused, with the limit in the message."""

MAX_LABELS = 1_000
MAX_SENTENCE_WORDS = 100_000
MAX_LINE_CHARACTERS = 50_000_000  # a line of a file, or a JSON record
MAX_DOCUMENT_CHARACTERS = 50_000_000  # a text that must be held whole, as in brat or XML
MAX_BINARY_BYTES = 2**29  # a file that must be held whole as bytes
MAX_COLUMNS = 1_000
MAX_NESTING = 100  # of JSON values, and of SGML elements
MAX_MODEL_BYTES = 2**31
MAX_POLISH_MINUTES = 1_440
# A gzip or zip file may unpack to this many bytes, or to this many times its size, whichever is more.
MAX_UNPACKED_BYTES = 2**27
MAX_UNPACKED_RATIO = 100
MAX_OFFICE_BYTES = 2**25  # in place of the first, for the zip that an Office file is

# What reading one document may take: so much processor time and memory, and so much more for each MB of the file.
DOCUMENT_SECONDS, DOCUMENT_SECONDS_PER_MEGABYTE = 3, 20
DOCUMENT_MEGABYTES, DOCUMENT_MEGABYTES_PER_MEGABYTE = 200, 100

# The server.
MAX_REQUEST_TEXTS = 10_000
MAX_BACKEND_REQUEST_BYTES = 2**28  # Label Studio and INCEpTION send all their documents in one request

# A project and its screen.
MAX_REQUEST_BYTES = 8 * 2**20
MAX_NAME_CHARS = 100  # a person, a label or a search
MAX_DEFINITION_CHARS = 5_000
MAX_GUIDELINES_CHARS = 200_000
MAX_PLACES_AT_ONCE = 20_000  # occurrences that one click labels
MAX_UPLOAD_FILES, MAX_UPLOAD_BYTES = 50_000, 5 * 10**9  # in one drop
MAX_OPEN_UPLOADS = 100

# Attributes and relations.
MAX_TOPICS, MAX_VALUES = 100, 100  # attributes and relations together; the values of one attribute
MAX_SPANS_APART = 30  # a relation is learned and found between spans that are at most so many apart in a sentence

# Guesses.
MAX_GUESS_SOURCES = 20  # files and models, besides word lists and patterns
MAX_LISTED_WORDS = 1_000_000  # for one label
MAX_ENTRY_CHARACTERS = 1_000
MAX_PATTERN_CHARACTERS = 100_000
MAX_PATTERN_REPEATS = 100_000  # the counts in {n}, multiplied where they follow a group
PATTERN_SECONDS = 2  # for one pattern, and as much again for each million characters
