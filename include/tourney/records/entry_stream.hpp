#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tourney/support/json.hpp"
#include "tourney/support/utf8.hpp"

namespace tourney::detail {

/// Builds a JSON document, but hands over the members of its top-level "results" or "cache" one at
/// a time. Held whole they would take ten times the file's size, and a cache, which is one ordered
/// object, would take quadratic time.
class entry_stream final : public nlohmann::json_sax<json> {
 public:
  using visitor = std::function<void(json const&)>;
  static constexpr std::size_t max_keys = 4096;
  static constexpr std::size_t max_values = 1'000'000;  ///< Of one entry, or of all the rest.

  /// Without a visitor the entries are skipped.
  entry_stream(std::string_view text, visitor visit) : text_(text), visit_(std::move(visit)) {}

  /// The document, with its list of entries empty.
  json parse() && {
    json::sax_parse(text_, this);
    return std::move(root_);
  }

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(number_integer_t value) override { return add(value); }
  bool number_unsigned(number_unsigned_t value) override { return add(value); }
  bool number_float(number_float_t value, string_t const& /*text*/) override { return add(value); }
  bool string(string_t& value) override { return add(value); }
  bool binary(binary_t& value) override { return add(value); }
  bool start_object(std::size_t /*size*/) override { return open(json::value_t::object); }
  bool start_array(std::size_t /*size*/) override { return open(json::value_t::array); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& name) override {
    key_ = name;
    if (open_.size() == 1) section_ = name;
    return true;
  }

  bool parse_error(std::size_t position, std::string const& /*token*/,
                   json::exception const& failure) override {
    auto const last = text_.find_last_not_of(" \t\r\n");
    if (last == std::string_view::npos) throw error("it is empty");
    if (open_.empty() || position <= text_.size()) {
      if (auto const line = first_foreign_line(text_)) {
        throw error(fmt::format("its line {} is not UTF-8 text; save it as UTF-8", *line));
      }
      throw error(fmt::format("it is damaged, or in another format: {}", cause_of(failure)));
    }
    // Kernel Tuner closes its cache only at the end of a run.
    bool const between_entries =
        std::string_view("{},").find(text_[last]) != std::string_view::npos;
    if (section_ == "cache" && open_.size() == 2 && between_entries) return false;
    throw error("it is cut short; copy it again");
  }

 private:
  [[nodiscard]] bool in_list() const {
    return open_.size() >= 2 && (section_ == "results" || section_ == "cache");
  }

  /// Where the next value goes; null if it is skipped.
  json* slot() {
    if (open_.empty()) return &root_;
    if (in_list() && !visit_) return nullptr;
    if (in_list() && open_.size() == 2) {
      entry_values_ = 0;
      return &entry_;
    }
    if (++(in_list() ? entry_values_ : other_values_) > max_values) {
      throw error(fmt::format("it is in another format: a part has over {} values", max_values));
    }
    json& parent = *open_.back();
    if (parent.is_array()) return &parent.emplace_back();
    if (parent.size() < max_keys) return &parent[key_];
    throw error(fmt::format("it is in another format: an object has over {} keys", max_keys));
  }

  template <class Value>
  bool add(Value const& value) {
    if (json* const place = slot()) *place = value;
    return finish_value();
  }

  bool open(json::value_t type) {
    if (open_.size() == max_json_depth) {
      throw error(fmt::format("it nests deeper than the limit of {}", max_json_depth));
    }
    open_.push_back(slot());
    if (open_.back() != nullptr) *open_.back() = json(type);
    return true;
  }

  bool close() {
    open_.pop_back();
    return finish_value();
  }

  bool finish_value() {
    if (visit_ && in_list() && open_.size() == 2) visit_(entry_);
    return true;
  }

  std::string_view text_;
  visitor visit_;
  json root_;
  json entry_;
  std::vector<json*> open_;
  std::size_t entry_values_ = 0;
  std::size_t other_values_ = 0;
  std::string key_;
  std::string section_;  ///< The top-level key being read.
};

/// Python writes NaN and Infinity, which JSON lacks. They become strings of the same length.
inline std::string quote_non_finite(std::string text) {
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') quoted = !quoted;
    if (quoted && text[at] == '\\') ++at;
    if (quoted || (text[at] != 'N' && text[at] != 'I' && text[at] != '-')) continue;
    for (std::string_view const word : {"NaN", "Infinity", "-Infinity"}) {
      if (text.compare(at, word.size(), word) != 0) continue;
      text.replace(at, word.size(), fmt::format("\"{:?<{}}\"", "", word.size() - 2));
      quoted = true;
    }
  }
  return text;
}

/// A file of tuning results. It is parsed twice, since what explains the entries may follow them.
class results_text {
 public:
  explicit results_text(std::string text)
      : text_(quote_non_finite(std::move(text))), head_(entry_stream(text_, {}).parse()) {}

  /// All but the entries.
  [[nodiscard]] json const& head() const { return head_; }

  void for_each_entry(entry_stream::visitor const& visit) const {
    std::size_t number = 0;
    entry_stream(text_, [&](json const& entry) {
      decoding(fmt::format("its entry {}", ++number), [&] { visit(entry); });
    }).parse();
  }

 private:
  std::string text_;
  json head_;
};

}  // namespace tourney::detail
