#!/usr/bin/env bash
# Preloads a runtime into programs that never call it, and fails if they can tell.
#   bystander.sh RUNTIME
set -euo pipefail
runtime=$(realpath "$1")

look_around() {
  grep -E '^(Threads|SigCgt|SigBlk|SigIgn)' /proc/self/status
  ls /proc/self/fd
  grep -c 'libcuda\.so' /proc/self/maps || true
  sh -c 'exit 5' || echo "status $?"
  python3 -c 'import os, threading; threading.Thread(target=os.system, args=["echo forked"]).start()'
}

LD_PRELOAD=$runtime grep -qF "$runtime" /proc/self/maps
alone=$(look_around 2>&1)
preloaded=$(LD_PRELOAD=$runtime look_around 2>&1)
diff <(echo "$alone") <(echo "$preloaded") >&2
