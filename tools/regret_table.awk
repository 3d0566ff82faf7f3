# Turns per_run.csv files, each after an assignment to `attempts`, into the table of regret_table.

FNR == 1 {
  for (at = 1; at <= NF; at++) field[$at] = at
  next
}

{
  if ($0 ~ /^"/) refuse("rename the landscape of this run, whose id needs quoting: " $0)
  row = $field["workload"]
  column = $field["arm"] " at " attempts
  # Leaving the run out would flatter its arm.
  if (!($field["selected_latency_ms"] > 0)) refuse(column " found no correct config of " row)
  if (!(row in row_known)) { row_known[row]; rows[++row_count] = row }
  if (!(column in column_known)) { column_known[column]; columns[++column_count] = column }
  regret = log($field["selected_latency_ms"] / $field["optimum_ms"])
  log_sum[row, column] += regret
  square_sum[row, column] += regret * regret
  runs[row, column]++
}

END {
  if (refused) exit 1
  printf "| Landscape |"
  for (c = 1; c <= column_count; c++) printf " %s |", columns[c]
  printf "\n|---|"
  for (c = 1; c <= column_count; c++) printf "--:|"
  for (r = 1; r <= row_count; r++) {
    printf "\n| `%s` |", rows[r]
    for (c = 1; c <= column_count; c++) {
      mean = log_sum[rows[r], columns[c]] / runs[rows[r], columns[c]]
      total[c] += mean
      printf " %.3f |", exp(mean)
    }
  }
  printf "\n| Geometric mean |"
  for (c = 1; c <= column_count; c++) printf " %.3f |", exp(total[c] / row_count)
  printf "\n| 95%% interval |"
  for (c = 1; c <= column_count; c++) printf " %s |", interval(columns[c], total[c] / row_count)
  print ""
}

# For other seeds on the same landscapes, by the normal approximation.
function interval(column, centre,    r, n, variance, reach) {
  for (r = 1; r <= row_count; r++) {
    n = runs[rows[r], column]
    if (n < 2) return "-"
    variance += (square_sum[rows[r], column] - log_sum[rows[r], column] ^ 2 / n) / (n - 1) / n
  }
  reach = variance > 0 ? 1.96 * sqrt(variance) / row_count : 0
  return sprintf("%.3f to %.3f", exp(centre - reach), exp(centre + reach))
}

function refuse(why) {
  print "error: " why > "/dev/stderr"
  refused = 1
  exit 1
}
