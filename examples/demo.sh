#!/bin/sh
# Builds a library from the sample texts, classifies four new ones and plots them, all into demo/.
set -eu
cd "$(dirname "$0")/.."
textral() { cargo run --release --locked -- "$@"; }
mkdir -p demo
textral build examples/corpus -o demo/sample.library --force
textral classify -l demo/sample.library examples/inbox --plot demo/plots
