#!/bin/sh
# Opens a report in headless Chromium, wide and narrow, and checks its layout.
# Usage: browser.sh PATH_OF_TOURNEY. Exits 77 where there is no Chromium.
set -eu

tourney=${1:?usage: browser.sh PATH_OF_TOURNEY}
browser=$(command -v chromium || command -v chromium-browser || command -v google-chrome) || {
  echo "skipped: no Chromium on the PATH"
  exit 77
}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Long names, and one that would become an element if it were not kept as text.
awk 'BEGIN {
  print "workload,arm,repetition,status,correct,selected_latency_ms,readiness_seconds,tier,decision"
  split("lfbo llm contextual_rag_llm <img/src=x>_with_a_name_that_goes_on_and_on", arms, " ")
  for (w = 1; w <= 18; w++) for (a = 1; a <= 4; a++) for (r = 1; r <= 3; r++)
    printf "chunked_scan_%d-b1h4s%dds128,%s,%d,completed,True,%d,%d,%s\n", w % 6, 512 * w,
      arms[a], r, 100 + 10 * a + (w * r * a) % 23, 20 * a * a + w,
      (a != 3 ? "," : w % 2 ? "1,ContextualSearch" : "2,BaselineSearch")
}' >"$work/per_run.csv"
"$tourney" analyze "$work/per_run.csv" --out "$work/out" --reference "$work" >/dev/null

cp "$(dirname "$0")/layout_check.html" "$work"
# The sandbox cannot start as root or in most containers, and the page is our own.
"$browser" --headless --no-sandbox --disable-gpu --disable-background-networking \
  --allow-file-access-from-files --user-data-dir="$work/profile" \
  --dump-dom "file://$work/layout_check.html" >"$work/dom" 2>"$work/log" || cat "$work/log"
verdict=$(sed -n 's|.*<output>\(.*\)</output>.*|\1|p' "$work/dom")
echo "${verdict:-Chromium gave no page}"
test "$verdict" = "no faults"
