#!/usr/bin/env bash
# Checks manifests strictly against Kubernetes's schema, with no cluster. With no argument, it checks
# kubernetes.yaml. It needs `pip install kubernetes-validate`, which holds the schemas.
set -euo pipefail
(($#)) || set -- "$(dirname "${BASH_SOURCE[0]}")/kubernetes.yaml"

# The validator only warns of a mistyped kind or apiVersion, so here any remark is a failure.
if ! remarks=$(kubernetes-validate --strict --quiet -k 1.30 -k 1.37 "$@" 2>&1) || [[ -n $remarks ]]; then
  echo "$remarks" >&2
  exit 1
fi
echo "valid for Kubernetes 1.30 and 1.37: $*"
