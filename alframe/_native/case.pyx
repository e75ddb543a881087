"""The case of words and sentences. It is looked at for every text that is tagged, so it has to cost very little."""

from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint64_t

import numpy as np

cdef extern from "Python.h":
    bint PyUnicode_IS_ASCII(str text)
    uint8_t* PyUnicode_1BYTE_DATA(str text)

cpdef enum:
    NO_LETTER, LOWER, UPPER, MIXED, NO_CASE  # MIXED is LOWER | UPPER

cdef enum:
    LONG_RUN = 200  # words; so many without case are no headline, even within a document that has case
    SHORTEST_TITLE = 4  # words; fewer are more often a name
    LONGEST_SMALL_WORD = 4  # titles keep "of" and "with" in lower case


def describe_words(list words):
    """Each word's case, a hash that ignores it, and whether it is odd: not ASCII, broken over lines, or in brackets."""
    arrays = np.empty(len(words), np.int8), np.empty(len(words), np.int64), np.empty(len(words), np.uint8)
    cdef int8_t[::1] cases = arrays[0]
    cdef int64_t[::1] keys = arrays[1]
    cdef uint8_t[::1] odd = arrays[2]
    cdef Py_ssize_t row, at
    cdef uint64_t key
    cdef uint8_t letter, small, capital, case, unusual
    cdef str word
    for row in range(len(words)):
        word = words[row]
        if PyUnicode_IS_ASCII(<str?>word):
            key = case = unusual = 0
            for at in range(len(word)):
                letter = PyUnicode_1BYTE_DATA(word)[at]
                small, capital = <uint8_t>(letter - 97) < 26, <uint8_t>(letter - 65) < 26
                case |= small * LOWER | capital * UPPER
                unusual |= (letter == 10) | (letter == 91)
                key = (key + (letter | capital * 32) + 1) * 0x9E3779B97F4A7C15ULL
        else:
            folded = word.lower()
            key, unusual = <int64_t>hash(folded), True
            if word.islower() or word.isupper():
                case = LOWER if word.islower() else UPPER
            else:
                case = MIXED if word != folded else NO_CASE if word.isalpha() else NO_LETTER
        cases[row], keys[row], odd[row] = case, key >> 1, unusual
    return arrays[0], arrays[1], arrays[2].view(bool)


def describe_sentences(const int8_t[::1] word_cases, const int32_t[::1] words, const int64_t[::1] offsets):
    """Each sentence's case, how many of its words have one, and whether it has so few in lower case as to be a title.

    With more words in a script like Chinese, its case is NO_CASE.
    """
    cdef Py_ssize_t size = offsets.shape[0] - 1
    arrays = np.empty(size, np.int8), np.empty(size, np.int64), np.empty(size, np.uint8)
    cdef int8_t[::1] cases = arrays[0]
    cdef int64_t[::1] counts = arrays[1]
    cdef uint8_t[::1] titles = arrays[2]
    cdef Py_ssize_t sentence, token, cased, caseless, small, mixed
    cdef int8_t case, met
    for sentence in range(size):
        met = cased = caseless = small = mixed = 0
        for token in range(offsets[sentence], offsets[sentence + 1]):
            case = word_cases[words[token]]
            met |= case & MIXED
            cased += (case & MIXED) != 0
            caseless += case == NO_CASE
            small += case == LOWER
            mixed += case == MIXED
        cases[sentence], counts[sentence] = NO_CASE if caseless > cased else met, cased
        titles[sentence] = cased >= SHORTEST_TITLE and mixed >= 3 and 2 * small <= cased - small
    return arrays[0], arrays[1], arrays[2].view(bool)


def find_caseless(const int8_t[::1] cases, const int64_t[::1] counts, const int64_t[::1] documents):
    """The sentences of whole documents, and of long runs, in which none has both cases."""
    found = np.zeros(cases.shape[0], np.uint8)
    cdef uint8_t[::1] out = found
    cdef Py_ssize_t document, first, last, start, end, size
    for document in range(documents.shape[0] - 1):
        first, last = documents[document], documents[document + 1]
        start, size = first, 0
        for end in range(first, last + 1):
            if end < last and cases[end] < MIXED:
                size += counts[end]
                continue
            if size >= (1 if end - start == last - first else LONG_RUN):
                out[start:end] = True
            start, size = end + 1, 0
    return found.view(bool)


def find_titles(
    list vocabulary,
    const uint8_t[::1] usually_lower,
    const int32_t[::1] words,
    const int64_t[::1] offsets,
    const int64_t[::1] sentences,
    const int64_t[::1] counts,
):
    """Those of the sentences in Title Case. Unlike a list of names, they give capitals to words that usually have none.

    Two such words are needed, and a quarter of all. `counts` says how many of each sentence's words have case.
    """
    cdef Py_ssize_t sentence, token, end, wanted
    cdef str word
    titles = []
    for sentence in sentences:
        wanted, end = max(2, (counts[sentence] + 3) // 4), offsets[sentence + 1]
        for token in range(offsets[sentence] + 1, end):
            word = vocabulary[words[token]]
            if wanted > end - token or len(word) > LONGEST_SMALL_WORD and word.islower():
                break
            wanted -= wanted > 0 and usually_lower[words[token]] and word.istitle()
        else:
            if not wanted:
                titles.append(sentence)
    return np.array(titles, np.int64)


def forms_nearby(
    const int32_t[::1] folded,
    const int32_t[::1] words,
    const int8_t[::1] cases,
    const int64_t[::1] offsets,
    const int64_t[::1] documents,
):
    """For each token of a sentence in one case, its word as a MIXED sentence of the document last has it, or -1.

    `folded` numbers those words without regard to case, with 0 for all others.
    The first word of a sentence does not count.
    """
    found = np.empty(words.shape[0], np.int32)
    cdef int32_t[::1] out = found, last = np.empty(folded.shape[0] + 1, np.int32)
    cdef int64_t[::1] met_in = np.full(folded.shape[0] + 1, -1, np.int64)
    cdef Py_ssize_t document, sentence, token, word, count = 0
    for document in range(documents.shape[0] - 1):
        for sentence in range(documents[document], documents[document + 1]):
            if cases[sentence] == MIXED:
                for token in range(offsets[sentence] + 1, offsets[sentence + 1]):
                    word = folded[words[token]]
                    last[word], met_in[word] = words[token], document
        for sentence in range(documents[document], documents[document + 1]):
            if cases[sentence] == LOWER or cases[sentence] == UPPER:
                for token in range(offsets[sentence], offsets[sentence + 1]):
                    word = folded[words[token]]
                    out[count] = last[word] if met_in[word] == document else -1
                    count += 1
    return found[:count]
