#!/bin/sh
# Builds the timing addon with the address and undefined-behaviour sanitizers, and runs its tests. Needs Linux and g++.
set -eu
cd "$(dirname "$0")/../../.."
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

g++ -std=c++17 -O1 -g -shared -fPIC -Wall -Wextra -Werror -ffp-contract=off -D_GLIBCXX_ASSERTIONS \
  -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all \
  -DNAPI_VERSION=8 -DNAPI_CPP_EXCEPTIONS \
  -isystem "$(node -p 'path.resolve(process.execPath, "../../include/node")')" -isystem node_modules/node-addon-api \
  native/addon/*.cc -o "$folder/timing.node"

# Node is not built with the sanitizer, so its runtime is preloaded, and the C++ one that it needs for exceptions.
# Node leaves its own memory to the system at exit, which would be reported as leaks.
FPGACL_ADDON="$folder/timing.node" ASAN_OPTIONS=detect_leaks=0 \
  LD_PRELOAD="$(g++ -print-file-name=libasan.so) $(g++ -print-file-name=libstdc++.so)" \
  node node_modules/mocha/bin/mocha.js test/model/timing/simulation.test.ts
