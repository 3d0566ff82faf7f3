#pragma once

#include <tourney/tourney.hpp>

/// Takes kernels for relatives if their knobs have the same names, whatever their code.
struct knob_names {
  static std::string describe() { return "knob-names-1"; }  // A new one whenever vectors change.
  static double threshold() { return 0.8; }

  static std::vector<float> embed(tourney::kernel_text const& kernel) {
    std::vector<float> counts(251);
    for (auto const& knob : kernel.knobs) {
      std::size_t place = 0;
      for (unsigned char const letter : knob) place = (31 * place + letter) % counts.size();
      ++counts[place];
    }
    return counts;
  }
};
