"""Converts SmolLM2 or SmolLM3 from the Hugging Face hub to an 8-bit GGUF file, to test and score real inference.

Usage: convert_to_gguf.py FOLDER OUT.gguf, where FOLDER holds the model's weights, configuration and tokenizer.
"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np

# By model type: the architecture, and how text is split before it is tokenized.
KINDS = {"llama": (gguf.MODEL_ARCH.LLAMA, "smollm"), "smollm3": (gguf.MODEL_ARCH.SMOLLM3, "llama-bpe")}


def tensors(path):
    """Yields the bfloat16 tensors of a safetensors file as float32."""
    content = memoryview(np.memmap(path, np.uint8, "r"))
    start = 8 + int.from_bytes(content[:8], "little")
    for name, entry in json.loads(bytes(content[8:start])).items():
        if name == "__metadata__":
            continue
        assert entry["dtype"] == "BF16", entry
        begin, end = entry["data_offsets"]
        halves = np.frombuffer(content, "<u2", (end - begin) // 2, start + begin)
        yield name, (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])


def interleave(weights, heads):
    """The hub keeps the two halves of each head's rotary pairs apart; llama.cpp wants them side by side."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def main(folder, out):
    config = json.loads((folder / "config.json").read_text())
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    architecture, splitting = KINDS[config["model_type"]]
    writer = gguf.GGUFWriter(out, gguf.MODEL_ARCH_NAMES[architecture], use_temp_file=True)
    writer.add_name("SmolLM")
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    tokenizer = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))
    special = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    ids = tokenizer["model"]["vocab"] | special
    vocabulary = sorted(ids, key=ids.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(splitting)
    writer.add_token_list(vocabulary)
    writer.add_token_types([gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in vocabulary])
    writer.add_add_bos_token(False)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)

    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    for name, weights in (each for part in sorted(folder.glob("*.safetensors")) for each in tensors(part)):
        projection = name.split(".")[-2]
        data = interleave(weights, heads[projection]) if projection in heads else weights
        kind = gguf.GGMLQuantizationType.Q8_0 if data.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(names.get_name(name, (".weight",)), gguf.quants.quantize(data, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
