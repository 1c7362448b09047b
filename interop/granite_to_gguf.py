"""Fetches a small model that calls tools, and writes it as GGUF. llama.cpp's own converter needs torch."""

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401 - teaches numpy bfloat16
import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

MODEL = "ibm-granite/granite-4.0-350m"  # Apache 2.0
LAYER = {
    "attn_norm": "input_layernorm",
    "attn_v": "self_attn.v_proj",
    "attn_output": "self_attn.o_proj",
    "ffn_norm": "post_attention_layernorm",
    "ffn_down": "shared_mlp.output_linear",
}


def fetch(name):
    return Path(hf_hub_download(MODEL, name))


def add_shape(writer, config):
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["shared_intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_attention_scale(config["attention_multiplier"])
    writer.add_embedding_scale(config["embedding_multiplier"])
    writer.add_residual_scale(config["residual_multiplier"])
    writer.add_logit_scale(config["logits_scaling"])


def add_tokenizer(writer, config):
    tokenizer = json.loads(fetch("tokenizer.json").read_bytes())
    ids, kinds = dict(tokenizer["model"]["vocab"]), {}
    for added in tokenizer["added_tokens"]:
        ids[added["content"]] = added["id"]
        kinds[added["content"]] = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
    tokens = sorted(ids, key=ids.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("dbrx")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.get(token, gguf.TokenType.NORMAL) for token in tokens])
    writer.add_token_merges([" ".join(pair) for pair in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(fetch("chat_template.jinja").read_text())


def interleaved(weight, heads):
    """Transformers rotates the two halves of a head against each other, and llama.cpp neighbouring rows."""
    return weight.reshape(heads, 2, -1, weight.shape[1]).swapaxes(1, 2).reshape(weight.shape)


def tensors(config):
    weights = load_file(fetch("model.safetensors"))

    def weight(name):
        return weights[f"model.{name}.weight"].astype(np.float32)

    yield "token_embd", weight("embed_tokens")
    yield "output_norm", weight("norm")
    for index in range(config["num_hidden_layers"]):
        source = f"layers.{index}"
        block = {name: weight(f"{source}.{theirs}") for name, theirs in LAYER.items()}
        block["attn_q"] = interleaved(weight(f"{source}.self_attn.q_proj"), config["num_attention_heads"])
        block["attn_k"] = interleaved(weight(f"{source}.self_attn.k_proj"), config["num_key_value_heads"])
        block["ffn_gate"], block["ffn_up"] = np.split(weight(f"{source}.shared_mlp.input_linear"), 2)
        yield from ((f"blk.{index}.{name}", tensor) for name, tensor in block.items())


def convert(target):
    config, writer = json.loads(fetch("config.json").read_bytes()), gguf.GGUFWriter(target, "granite")
    add_shape(writer, config)
    add_tokenizer(writer, config)
    for name, tensor in tensors(config):
        kind = gguf.GGMLQuantizationType.Q8_0 if tensor.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(f"{name}.weight", gguf.quantize(tensor, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    convert(Path(sys.argv[1]))
