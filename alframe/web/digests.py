import hashlib


def digest(value: object) -> str:
    """A short name for plain data, which is the same in every process."""
    return hashlib.blake2b(repr(value).encode(), digest_size=8).hexdigest()
