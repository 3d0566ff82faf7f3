// libFuzzer targets for the parsers in tourney; TOURNEY_FUZZ names one. See tools/fuzz.
// A tourney::error is a correct answer to bad input. Any other exception is a finding.

#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>
#include <map>

#include "helpers/bowl.hpp"
#include "tourney/analysis/per_run_file.hpp"
#include "tourney/arms/llm/line_files.hpp"
#include "tourney/arms/llm/proposals.hpp"
#include "tourney/family/id_pattern.hpp"
#include "tourney/records/landscape_file.hpp"
#include "tourney/retrieval/contents_json.hpp"
#include "tourney/retrieval/source_tokens.hpp"
#include "tourney/support/url.hpp"
#include "tourney/t1/census.hpp"
#include "tourney/t1/description.hpp"

namespace {

using namespace tourney;
using namespace tourney::detail;

void require(bool holds) {
  if (!holds) std::abort();
}

template <class Action>
void may_refuse(Action const& action) {
  try {
    action();
  } catch (error const&) {
  }
}

fs::path as_file(std::string_view bytes) {
  static descriptor const file(::memfd_create("input", 0));
  require(::ftruncate(file.get(), 0) == 0 &&
          ::pwrite(file.get(), bytes.data(), bytes.size(), 0) == std::ssize(bytes));
  return fmt::format("/proc/self/fd/{}", file.get());
}

void fuzz_csv(std::string_view bytes) { analysis::read_per_run(as_file(bytes)); }

void fuzz_landscape(std::string_view bytes) {
  landscape const recorded = read_landscape(as_file(bytes));
  require(recorded.results.size() == recorded.workload.space.size());
  for (auto const& result : recorded.results) {
    require(!result.ok() || (result.us > 0 && std::isfinite(result.us)));
  }
}

void fuzz_reply(std::string_view bytes) {
  static landscape const bowl = testing::bowl();
  auto const found = read_proposals(bowl.workload.space, bytes, 15);
  require(found.valid <= std::ssize(found.entries) && found.entries.size() <= 15);
  may_refuse([&] { read_prompts(as_file(bytes)); });
  read_replies(bytes, "replies");
}

void fuzz_corpus(std::string_view bytes) {
  std::string const text = generation_text(read_contents(bytes, 1, "corpus"), 1);
  require(generation_text(read_contents(text, 1, "corpus"), 1) == text);
}

void fuzz_words(std::string_view bytes) {
  without_names(device_code(bytes));
  require(percent_decode(percent_encode(bytes)) == bytes);
  percent_decode(bytes);
  constexpr id_pattern pattern("gemm-m{rows}[k{depth}]x{cols}");
  if (auto const values = pattern.parse(bytes, {1, 1, 1})) {
    require(pattern.parse(pattern.format(*values, {1, 1, 1}).substr(5), {1, 1, 1}) == values);
  }
  url_parts const url = parse_url(bytes, "the URL");
  require(parse_url(url.origin(), "its origin").origin() == url.origin());
}

void fuzz_expression(std::string_view bytes) {
  std::vector const scope{t1::value(7LL), t1::value(std::string("row"))};
  t1::value const result = t1::expression(std::string(bytes), "it", {"n", "order"})(scope);
  if (result.is() != t1::value::kind::real) return;
  require(t1::expression(result.source(), "its result")().real() == result.real());
}

void fuzz_t1(std::string_view bytes) {
  t1::description const file(parse_json(bytes, "it"), "/absent/k.json");
  std::ignore = file.launch.at(file.all.scope_at(file.all.preferred));
  std::ignore = t1::census(file.all, 100'000).count();
}

void fuzz_npy(std::string_view bytes) {
  host_array const array = parse_npy(std::string(bytes), "it");
  require(array.exactly_as<host_half>("x", array.extents).size() == 2 * array.size());
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name.
extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
  static char const* const name = std::getenv("TOURNEY_FUZZ");
  require(name != nullptr);
  static auto* const target = std::map<std::string, void (*)(std::string_view)>{
      {"csv", fuzz_csv},
      {"landscape", fuzz_landscape},
      {"reply", fuzz_reply},
      {"corpus", fuzz_corpus},
      {"expression", fuzz_expression},
      {"t1", fuzz_t1},
      {"npy", fuzz_npy},
      {"words", fuzz_words}}.at(name);
  may_refuse([&] { target({reinterpret_cast<char const*>(data), size}); });
  return 0;
}
