#pragma once

#include <fmt/format.h>

#include <map>
#include <string>

#include "tourney/arms/llm/question.hpp"

namespace tourney::detail {

/// Who gave a reply. What is not known is empty.
struct answerer {
  std::string provider;
  std::string model;
  std::string settings;

  [[nodiscard]] std::string text() const {
    auto const part = [](char const* before, std::string const& fact) {
      return fact.empty() ? "" : before + fact;
    };
    return fmt::format("\"{}\"{}{}", model, part(" of ", provider), part(" with ", settings));
  }
};

/// Arms are compared on the word that those which declare one model had one, and that those which
/// declare two had two.
class answerers {
 public:
  /// Notes who answered for the provider `declared`. Gives what is wrong with that, or nothing.
  [[nodiscard]] std::string note(std::string const& declared, answerer const& now) {
    answerer& first = seen_.try_emplace(declared, now).first->second;
    answerer const before = first;
    for (auto const fact : {&answerer::provider, &answerer::model, &answerer::settings}) {
      if ((first.*fact).empty()) first.*fact = now.*fact;
      if ((now.*fact).empty() || first.*fact == now.*fact) continue;
      return fmt::format(
          "the arms that declare {} must have one model, with the same settings, but their replies "
          "come from {} and from {}",
          declared, before.text(), now.text());
    }
    return {};
  }

  /// The same for two models of one built-in provider, whose server may ignore the name it is sent.
  [[nodiscard]] std::string tell_apart(std::string const& one, std::string const& other) const {
    auto const a = seen_.find(one);
    auto const b = seen_.find(other);
    if (one == other || a == seen_.end() || b == seen_.end() || a->second.model.empty() ||
        a->second.model != b->second.model ||
        !other.starts_with(one.substr(0, one.find('/') + 1))) {
      return {};
    }
    return fmt::format(
        "the arms declare both {} and {}, but the one model \"{}\" answered for both", one, other,
        a->second.model);
  }

 private:
  std::map<std::string, answerer> seen_;
};

}  // namespace tourney::detail
