#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>

#include "tourney/arms/arm.hpp"
#include "tourney/retrieval/placebo.hpp"

namespace tourney::detail {

/// A corpus as one arm sees it, whatever its retriever.
class changed_corpus final : public corpus {
 public:
  changed_corpus(std::shared_ptr<corpus const> real, arm_changes changes)
      : real_(std::move(real)), changes_(changes) {}

  [[nodiscard]] retrieval lookup(workload const& subject, std::size_t count,
                                 std::size_t depth) const override {
    auto found =
        real_->lookup(subject, changes_.neighbours > 0 ? changes_.neighbours : count, depth);
    return changes_.placebo ? with_random_configs(std::move(found), subject) : found;
  }

  [[nodiscard]] std::map<std::string, std::string> settings() const override {
    return real_->settings();
  }

 private:
  std::shared_ptr<corpus const> real_;
  arm_changes changes_;
};

}  // namespace tourney::detail
