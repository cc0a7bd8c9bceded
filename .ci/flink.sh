# Sourced by .ci/run. Installs what the tests on Flink need, so that none of them is skipped.
if ! command -v javac >/dev/null; then
  as_root=$([[ $EUID == 0 ]] || echo sudo)
  $as_root apt-get update -qq
  $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends default-jdk-headless
fi

if [[ -z ${FLINK_HOME:-} ]]; then
  flink_prefix=${XDG_CACHE_HOME:-$HOME/.cache}/cepra/flink-2.2.0
  flink_jar() { compgen -G "$flink_prefix/lib/python*/site-packages/pyflink/lib/flink-dist-*.jar" | head -n 1; }
  flink_jar >/dev/null || micromamba create -q -y -p "$flink_prefix" -c conda-forge apache-flink-libraries=2.2.0
  FLINK_HOME=$(flink_jar)
  export FLINK_HOME=${FLINK_HOME%/lib/*}
fi
