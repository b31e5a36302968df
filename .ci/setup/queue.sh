# The queue's tests start Debian's redis-server themselves. With the variable set, they fail instead of skipping.
if ! command -v redis-server >/dev/null; then
  as_root=$([ "$(id -u)" = 0 ] || echo sudo)
  $as_root apt-get update -qq
  $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends redis-server >/dev/null
fi
node scripts/ready.js
node bin/earth-agent.js setup queue
EARTH_AGENT_REDIS_SERVER="$(command -v redis-server)"
export EARTH_AGENT_REDIS_SERVER
