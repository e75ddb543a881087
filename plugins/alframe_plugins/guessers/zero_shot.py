"""GLiNER, which needs only the labels' names."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from alframe import AlframeError, Corpus, Guesses, Span, excerpts, missing_extra

CONFIG = "gliner_config.json"
MOST_WORDS, STEP = 120, 100  # of a sentence that are read at once, and how far on the next stretch starts


class Gliner:
    """What a GLiNER model finds for the names of the `labels`. `model` is its name on Hugging Face, or its folder."""

    def __init__(self, model: str, labels: Mapping[str, str], task: str = "ner") -> None:
        try:
            from gliner import GLiNER
        except ImportError:
            raise missing_extra("GLiNER", "gliner") from None
        from huggingface_hub import hf_hub_download
        from transformers import PretrainedConfig

        self._labels = {label.replace("_", " "): label for label in labels}  # it reads them as words
        self._is_flat = task != "nested"
        if not self._labels:
            raise AlframeError("GLiNER looks for the project's labels, and it has none. Add them with --labels.")
        try:
            config = Path(model, CONFIG) if Path(model).is_dir() else Path(hf_hub_download(model, CONFIG))
            settings = json.loads(config.read_bytes())
            encoder = settings.get("encoder_config") or PretrainedConfig.get_config_dict(settings["model_name"])
            if '"auto_map"' in json.dumps([settings, encoder], default=str):  # the library would run it unasked
                raise ValueError("it needs code of its own")
            self._model = GLiNER.from_pretrained(model)
        except Exception as error:  # the hub, PyTorch and transformers have many ways to say so
            cause = " ".join(str(error).split())[:300].rstrip(".")
            raise AlframeError(f"GLiNER could not load {model!r}: {cause}. Check its name.") from error

    def guess(self, corpus: Corpus) -> Guesses:
        texts, origins = [], []
        for document, owner, origin in excerpts(corpus, range(len(corpus))):
            tokens = np.asarray(document.tokens)
            for first in range(0, max(len(tokens) - (MOST_WORDS - STEP), bool(len(tokens))), STEP):
                start, end = int(tokens[first, 0]), int(tokens[first : first + MOST_WORDS][-1, 1])
                texts.append(document.text[start:end])
                origins.append((owner, origin + start))
        found: list[list[Span]] = [[] for _ in corpus.documents]
        results = self._model.inference(texts, list(self._labels), flat_ner=self._is_flat) if texts else []
        for (owner, at), spans in zip(origins, results, strict=True):
            found[owner] += [(at + span["start"], at + span["end"], self._labels[span["label"]]) for span in spans]
        return Guesses.from_characters(corpus, found)
