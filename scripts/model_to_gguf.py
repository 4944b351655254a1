"""Writes a Llama or BERT model from Hugging Face as a GGUF file: model_to_gguf.py REPOSITORY FILE.

llama.cpp's own converter needs PyTorch, and its packages leave it out. This one knows only what the two
models of `scripts/model` need.
"""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  # It teaches NumPy bfloat16.
import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")
Json = dict[str, Any]


def describe_shape(writer: gguf.GGUFWriter, config: Json) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])


def describe_bert(writer: gguf.GGUFWriter, config: Json) -> None:
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.MEAN)
    writer.add_tokenizer_model("bert")
    writer.add_token_type_count(config["type_vocab_size"])


def describe_llama(writer: gguf.GGUFWriter, config: Json, folder: Path) -> None:
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_add_bos_token(False)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def describe_tokens(writer: gguf.GGUFWriter, tokenizer: Json, is_word_piece: bool) -> None:
    vocabulary: dict[str, int] = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    tokens = sorted(vocabulary, key=vocabulary.__getitem__)

    def spelled(token: str) -> str:
        # WordPiece marks what continues a word, and llama.cpp what starts one.
        if token in special or not is_word_piece:
            return token
        return token.removeprefix("##") if token.startswith("##") else f"\u2581{token}"

    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_list([spelled(token) for token in tokens])


def add_tensors(writer: gguf.GGUFWriter, config: Json, path: Path, is_bert: bool) -> None:
    architecture = gguf.MODEL_ARCH.BERT if is_bert else gguf.MODEL_ARCH.LLAMA
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    rotated_heads = {"q_proj": "num_attention_heads", "k_proj": "num_key_value_heads"}
    for name, stored in load_file(path).items():
        target = names.get_name(name, try_suffixes=(".weight", ".bias"))
        if target is None or name.startswith("pooler"):
            continue
        tensor = stored.astype(np.float32)
        if heads := rotated_heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring rows, and Transformers the two halves of a head.
            tensor = tensor.reshape(config[heads], 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        if tensor.ndim == 2 and not is_bert:
            eight_bits = gguf.GGMLQuantizationType.Q8_0
            writer.add_tensor(target, gguf.quantize(tensor, eight_bits), raw_dtype=eight_bits)
        else:
            writer.add_tensor(target, tensor)


def convert(repository: str, destination: str) -> None:
    paths = {name: Path(hf_hub_download(repository, name)) for name in FILES}
    config = json.loads(paths["config.json"].read_text())
    is_bert = config["model_type"] == "bert"
    writer = gguf.GGUFWriter(destination, config["model_type"])
    describe_shape(writer, config)
    if is_bert:
        describe_bert(writer, config)
    else:
        describe_llama(writer, config, paths["tokenizer.json"].parent)
    describe_tokens(writer, json.loads(paths["tokenizer.json"].read_text()), is_word_piece=is_bert)
    add_tensors(writer, config, paths["model.safetensors"], is_bert)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    convert(*sys.argv[1:])
