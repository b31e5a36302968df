# The web app's tests drive Debian's Chromium. With the variable set, they fail instead of skipping.
if ! command -v chromium >/dev/null; then
  as_root=$([ "$(id -u)" = 0 ] || echo sudo)
  $as_root apt-get update -qq
  $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium >/dev/null
fi
EARTH_AGENT_CHROMIUM="$(command -v chromium)"
export EARTH_AGENT_CHROMIUM
