"""Token classifiers from Hugging Face."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from attrs import evolve

from alframe import AlframeError, Corpus, Guesses
from alframe.arrays import Floats, offsets_of
from alframe_plugins.encoder.files import model_folder, read_config, unloadable
from alframe_plugins.encoder.network import is_plain_bert, require_torch
from alframe_plugins.encoder.pieces import SPACE, word_pieces
from alframe_plugins.encoder.windows import SPARE_POSITIONS, Window, cut_windows
from alframe_plugins.formats.tags import OUTSIDE, SPAN_TAG, TagReader, are_bare

MOST_PIECES = 120  # read at once; such models are trained on sentences


class TokenClassifier:
    """The tags of a Hugging Face token classifier. `model` is its name there, or its folder."""

    def __init__(self, model: str) -> None:
        folder = model_folder(model, None)
        config = read_config(model, folder)
        if not any(str(kind).endswith("ForTokenClassification") for kind in config.get("architectures") or ()):
            raise AlframeError(f"{model!r} is not a token classifier. Choose a model that was trained to tag words.")
        names = config.get("id2label") or {"0": "LABEL_0", "1": "LABEL_1"}  # transformers leaves out its default
        self._tags = [names[number] for number in sorted(names, key=int)]
        bare = are_bare(self._tags)
        self._reader = TagReader(spans=not bare or any(tag in OUTSIDE for tag in self._tags), bare=bare)
        self.labels = sorted({tag if bare else _label(tag) for tag in self._tags if tag not in OUTSIDE})
        self._network = (_OnOnnx if is_plain_bert(model, folder) else _OnTorch)(model, folder)

    def guess(self, corpus: Corpus) -> Guesses:
        sentences = evolve(corpus, document_offsets=np.arange(len(corpus) + 1), source=None)
        pieces = self._network.pieces(corpus.vocabulary)
        windows, tags = cut_windows(sentences, pieces, min(MOST_PIECES, self._network.most_pieces)), []
        for window, scores in zip(windows, self._network.scores(windows), strict=True):
            firsts = offsets_of(window.sizes)[:-1]  # a word has the tag of its first piece
            tags += [self._tags[number] for number in scores[firsts].argmax(axis=1).tolist()]
        edges = corpus.sentence_offsets[corpus.document_offsets].tolist()
        found = [self._reader.label(one, tags[edges[i] : edges[i + 1]]).spans for i, one in enumerate(corpus.documents)]
        return Guesses.from_characters(corpus, found)


def _label(tag: str) -> str:
    return ((parts := SPAN_TAG.fullmatch(tag)) and parts[2]) or tag


class _OnOnnx:
    """The BERT family, whose head is one linear layer."""

    def __init__(self, name: str, folder: Path) -> None:
        from alframe_plugins.encoder.onnx_network import OnnxNetwork

        self._network = network = OnnxNetwork(name, folder)
        self.pieces, self.most_pieces = network.pieces, network.most_pieces
        self._weights, self._bias = network.checkpoint["classifier.weight"], network.checkpoint["classifier.bias"]

    def scores(self, windows: Sequence[Window]) -> Iterator[Floats]:
        """For each window in turn, a row for each piece."""
        by_piece = [evolve(window, sizes=np.ones(len(window.pieces), np.int64)) for window in windows]
        for _, vectors in self._network.encode(by_piece, [self._network.depth]):
            yield vectors @ self._weights.T + self._bias


class _OnTorch:
    """Any other architecture."""

    def __init__(self, name: str, folder: Path) -> None:
        require_torch(f"The model {name!r}")
        from transformers import AutoModelForTokenClassification, AutoTokenizer

        try:
            self._tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False, split_special_tokens=True)
            self._model = AutoModelForTokenClassification.from_pretrained(
                folder, use_safetensors=True, trust_remote_code=False
            ).eval()
        except Exception as error:  # transformers has many ways to say so
            raise unloadable(name, error) from error
        self.most_pieces = getattr(self._model.config, "max_position_embeddings", 512) - SPARE_POSITIONS
        marked = self._tokenizer("a", return_special_tokens_mask=True)
        plain = np.flatnonzero(np.array(marked["special_tokens_mask"]) == 0)
        self._opening, self._closing = marked["input_ids"][: plain[0]], marked["input_ids"][plain[-1] + 1 :]

    def pieces(self, words: list[str]) -> list[list[int]]:
        def tokenize(texts: list[str]) -> list[list[int]]:
            return self._tokenizer(texts, add_special_tokens=False)["input_ids"]

        space = self._tokenizer.convert_tokens_to_ids(SPACE)
        return word_pieces(words, tokenize, space, self._tokenizer.unk_token_id or 0)

    def scores(self, windows: Sequence[Window]) -> Iterator[Floats]:
        import torch

        for window in windows:
            with torch.inference_mode():
                logits = self._model(torch.tensor([[*self._opening, *window.pieces.tolist(), *self._closing]])).logits
            yield logits[0, len(self._opening) :].float().numpy()
