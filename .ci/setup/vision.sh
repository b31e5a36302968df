# Sets up ONNX Runtime and fetches DINOv2, so that the vision tests run real inference.
node scripts/ready.js
node bin/earth-agent.js setup vision
node bin/earth-agent.js tool segment_objects --image_path test/golden/expected/ATI.clean.both.0.tif --boxes '[[0,0,2,2]]' \
  --out "$(mktemp -d)" > /dev/null
export EARTH_AGENT_REQUIRE_VISION=1
