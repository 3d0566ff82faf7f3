# awk -v flagged=NAMES -f outside_macros.awk OWN SOURCES PREPROCESSED
#
# A family's header is compiled again without its study: on demand, and wherever it is exported. For
# each, this prints the directives that give it the macros which it had in the study, as lines of
# "macro HEADER<tab>DIRECTIVE". PREPROCESSED is the study under -E -dD -dI. A macro counts if the
# header, or any of SOURCES that it includes, names it; and if it is defined in a file that OWN lists,
# or by a flag and is among NAMES.

function plain(path) {
  while (sub(/\/\.?\//, "/", path) || sub(/\/[^\/]+\/\.\.\//, "/", path)) {}
  return path
}

function file_name(path) {
  sub(/.*\//, "", path)
  return path
}

# The preprocessor does not say where a header lies that it skips as already read.
function resolved(name,    beside, count, namesake, at) {
  beside = file
  sub(/[^\/]*$/, "", beside)
  if (plain(beside name) in followed) return plain(beside name)
  sub(/^(\.*\/)*/, "", name)
  count = split(namesakes[file_name(name)], namesake, "\n")
  for (at = 2; at <= count; ++at) {
    if (substr(namesake[at], length(namesake[at]) - length(name)) == "/" name) return namesake[at]
  }
  return ""
}

function read_words(header, text,    count, word, at) {
  count = split(text, word, /[^A-Za-z0-9_]+/)
  for (at = 1; at <= count; ++at) names[header, word[at]]
}

function gather(header, path,    text, name, count, child, at) {
  if ((header, path) in includes) return
  includes[header, path]
  if (header in listed) in_listed[path]
  while ((getline text < path) > 0) {
    sub(/\/\/.*/, "", text)
    read_words(header, text)
    name = text
    if (path in own && sub(/^[ \t]*#[ \t]*define[ \t]+/, "", name)) {
      sub(/[^A-Za-z0-9_].*/, "", name)
      may_define[++suspects] = name
      suspect[suspects] = path
    }
  }
  close(path)
  count = split(children[path], child, "\n")
  for (at = 2; at <= count; ++at) gather(header, child[at])
}

function reaches(header, at, line) {
  return (header, macro[at]) in names && since[at] < line && (!(at in until) || until[at] > line)
}

function tell(header, name, definition) {
  settled[header, name]
  printf "macro %s\t#undef %s\n", header, name
  if (definition != "") printf "macro %s\t%s\n", header, definition
}

# Returns whether it found any, since those may name others.
function inherit(header,    at, found) {
  for (at = 1; at <= macros; ++at) {
    if (!reaches(header, at, first_included[header]) || (header, macro[at]) in settled) continue
    if ((header, definer[at]) in includes) {
      settled[header, macro[at]]
    } else if (!(header in listed && definer[at] in own)) {
      tell(header, macro[at], definitions[at])
      read_words(header, definitions[at])
      found = 1
    }
  }
  return found
}

function refuse_ignored_macros(header,    at) {
  for (at = 1; at <= macros; ++at) {
    if (!reaches(header, at, last_included[header]) || !(definer[at] in own) || definer[at] in in_listed) continue
    printf "error: %s defines %s for %s, which is listed under FAMILIES and so is compiled alone. " \
           "Define it in that header, or with target_compile_definitions\n",
           definer[at], macro[at], header > "/dev/stderr"
    exit 1
  }
}

FILENAME == ARGV[1] {
  own[$0]
  next
}

FILENAME == ARGV[2] {
  followed[$0]
  namesakes[file_name($0)] = namesakes[file_name($0)] "\n" $0
  next
}

/^# [0-9]+ "/ {
  file = substr($0, index($0, "\"") + 1)
  sub(/"[ 0-9]*$/, "", file)
  file = plain(file)
  next
}

$1 == "#define" || $1 == "#undef" {
  name = $2
  sub(/\(.*/, "", name)
  if (name in latest && !(latest[name] in until)) until[latest[name]] = FNR
  counts = file in own || (file ~ /^<command.line>$/ && index(" " flagged " ", " " name " "))
  if (!counts) foreign[name]
  if ($1 == "#undef" || !counts) next
  macro[latest[name] = ++macros] = name
  definitions[macros] = $0
  definer[macros] = file
  since[macros] = FNR
  next
}

!(file in followed) { next }

$1 == "#include" {
  split($0, part, /["<>]/)
  if ((path = resolved(part[2])) == "") next
  children[file] = children[file] "\n" path
  if (file ~ /_families\/prelude\.cuh$/) listed[path]
  if (!(path in first_included)) first_included[path] = FNR
  last_included[path] = FNR
  next
}

/[^A-Za-z0-9_.]about *[{=(]/ && !(file in is_header) { is_header[headers[++families] = file] }

END {
  for (family = 1; family <= families; ++family) {
    if (headers[family] in first_included) gather(headers[family], headers[family])
  }
  for (family = 1; family <= families; ++family) {
    header = headers[family]
    if (header in listed) refuse_ignored_macros(header)
    while (inherit(header)) {}
    # An export may put another family first, whose macro must not reach this one.
    for (at = 1; at <= suspects; ++at) {
      name = may_define[at]
      if (name in foreign || (header, name) in settled || (header, suspect[at]) in includes) continue
      if ((header, name) in names) tell(header, name, "")
    }
  }
}
