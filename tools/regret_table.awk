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
  log_sum[row, column] += log($field["selected_latency_ms"] / $field["optimum_ms"])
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
  print ""
}

function refuse(why) {
  print "error: " why > "/dev/stderr"
  refused = 1
  exit 1
}
