# Sets up ONNX Runtime and fetches the four networks as a user's first calls do, so that the tests run real inference.
node scripts/ready.js
node bin/earth-agent.js setup vision
vision_call() {
  node bin/earth-agent.js tool "$@" --image_path test/golden/expected/ATI.clean.both.0.tif --out "$(mktemp -d)" > /dev/null
}
vision_call segment_objects --boxes '[[0,0,2,2]]' --model dinov2-small
vision_call segment_objects --boxes '[[0,0,2,2]]' --model sam-base
vision_call count_objects --label ship --gsd 1
export EARTH_AGENT_REQUIRE_VISION=1
