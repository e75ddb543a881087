from alframe.arrays import Ints

class Lookup:
    def __init__(
        self,
        keys: Ints,
        key_offsets: Ints,
        needed: Ints,
        types: Ints,
        forms: Ints,
        form_offsets: Ints,
        opens: Ints,
        closes: Ints,
        capitals: Ints,
        words: Ints,
    ) -> None: ...
    def matches(self, sentence_offsets: Ints) -> Ints: ...
    def entries(self, starts: Ints, ends: Ints, types: Ints) -> Ints: ...
