#pragma once

#include <tourney/retrieval/nearest.hpp>

/// Asks the corpus for more neighbours than it needs, and keeps those whose shapes are close. Use
/// it wherever an arm takes a retriever, as in `auto_with<close_shapes>`.
struct close_shapes {
  static constexpr double most_doublings = 2;

  void set_up(tourney::arm_setup& setup) { past = setup.use_corpus(); }

  static std::string describe() { return "within " + std::to_string(most_doublings); }

  [[nodiscard]] tourney::retrieval lookup(tourney::workload const& subject) const {
    auto found = past->lookup(subject, /*count=*/10, /*depth=*/3);
    std::erase_if(found.neighbours,
                  [](auto& near) { return near.shape_distance > most_doublings; });
    if (found.neighbours.empty()) found.tier = 2;
    return found;
  }

  std::shared_ptr<tourney::corpus const> past;
};
