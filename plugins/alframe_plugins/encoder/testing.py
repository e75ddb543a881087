"""A tiny encoder for tests, which needs no download."""

import json
import string
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from tokenizers import BertWordPieceTokenizer

from alframe_plugins.encoder.checkpoint import LAYER_NORMS, dense_shapes

WIDTH, DEPTH, POSITIONS = 32, 4, 128


def tiny_encoder(folder: Path, seed: int = 0) -> dict[str, object]:
    """Write a BERT with random weights that reads letter by letter, and give the recipe options that select it."""
    folder.mkdir(parents=True, exist_ok=True)
    letters = string.ascii_letters + string.digits + string.punctuation
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
    tokenizer = BertWordPieceTokenizer({piece: number for number, piece in enumerate(pieces)}, lowercase=False)
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "tokenizer_config.json").write_text(json.dumps({"do_lower_case": False}), encoding="utf-8")
    config = {
        "model_type": "bert",
        "vocab_size": len(pieces),
        "hidden_size": WIDTH,
        "intermediate_size": 2 * WIDTH,
        "num_hidden_layers": DEPTH,
        "num_attention_heads": 2,
        "max_position_embeddings": POSITIONS,
    }
    (folder / "config.json").write_text(json.dumps(config), encoding="utf-8")

    rng, weights = np.random.default_rng(seed), {}
    layers = [f"encoder.layer.{number}" for number in range(DEPTH)]
    for name, rows, spread in (("word", len(pieces), 1), ("position", POSITIONS, 0.1), ("token_type", 2, 0.1)):
        weights[f"embeddings.{name}_embeddings.weight"] = rng.normal(0, spread, (rows, WIDTH))
    for name in ["embeddings.LayerNorm", *(f"{layer}.{norm}" for layer in layers for norm in LAYER_NORMS)]:
        weights[f"{name}.weight"], weights[f"{name}.bias"] = rng.normal(1, 0.1, WIDTH), rng.normal(0, 0.1, WIDTH)
    for layer in layers:
        for name, shape in dense_shapes(WIDTH, 2 * WIDTH).items():
            weights[f"{layer}.{name}.weight"] = rng.normal(0, 0.1, shape)
            weights[f"{layer}.{name}.bias"] = rng.normal(0, 0.1, shape[0])
    save_file({name: array.astype(np.float32) for name, array in weights.items()}, folder / "model.safetensors")
    return {"encoder.model": str(folder), "encoder.layers": [2, 4]}
