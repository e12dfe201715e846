#!/bin/sh
# Remakes the pictures that the docs show: plots/make.sh [SHARED]. The last three need the benchmark
# corpora, in ../shared by default. The screenshot needs Chromium, and a Python with playwright.
set -eu
cd "$(dirname "$0")/.."
shared=${1:-../shared}
textral() { cargo run --quiet --release --locked -- "$@" >/dev/null; }
mkdir -p demo

textral build examples/corpus -o demo/sample.library --force
textral plot -l demo/sample.library examples/inbox/降息.txt -o plots/accepted.png
textral plot -l demo/sample.library examples/inbox/bread.txt -o plots/rejected.png
textral plot -l demo/sample.library -o plots/overview.png
for domain in economy sports medicine; do cat examples/corpus/$domain/*.txt; done >demo/three-subjects.txt
textral plot demo/three-subjects.txt --passages -o plots/spectrogram.png
textral plot demo/three-subjects.txt --top 3 -o plots/top.png
textral build examples/corpus -o demo/paper.library --force --method paper
textral plot -l demo/paper.library -o plots/overview-paper.png
"${PYTHON:-python3}" plots/screenshot.py "${CARGO_TARGET_DIR:-target}/release/textral" plots/web.png

data=$(mktemp -d)
trap 'rm -r "$data"' EXIT
"$shared/corpora/unpack" "$data"
textral build "$data/newsgroups-open/train.jsonl" -o "$data/library"
textral eval -l "$data/library" "$data/newsgroups-open/test.jsonl" --plot plots
