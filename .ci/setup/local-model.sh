# The embedded model's runtime, and the smallest instruction model that the hub has, converted to GGUF.
smol="$python/smol"
"$python/bin/pip" install --quiet --disable-pip-version-check gguf==0.19.0 huggingface_hub
"$python/bin/python" -c 'import sys, huggingface_hub as hub
for name in ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"):
    hub.hf_hub_download("HuggingFaceTB/SmolLM2-135M-Instruct", name, local_dir=sys.argv[1])' "$smol"
"$python/bin/python" test/support/convert_to_gguf.py "$smol" "$smol/model.gguf"
node scripts/ready.js
node bin/earth-agent.js setup local-model
export EARTH_AGENT_TEST_GGUF="$smol/model.gguf"
