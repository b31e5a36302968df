# The queue's tests start conda-forge's redis-server themselves. With the variable set, they fail instead of skipping.
micromamba create --yes --quiet --prefix "$python/redis" --channel conda-forge redis-server >/dev/null
node scripts/ready.js
node bin/earth-agent.js setup queue
export EARTH_AGENT_REDIS_SERVER="$python/redis/bin/redis-server"
