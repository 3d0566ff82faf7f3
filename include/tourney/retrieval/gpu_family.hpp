#pragma once

#include <cctype>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tourney::detail {

/// In capitals, with a space around each run of letters or digits: "rtx2080_Ti" is " RTX 2080 TI ".
inline std::string spaced_gpu_name(std::string_view model) {
  std::string spaced = " ";
  auto const kind = [](unsigned char byte) {
    return std::isdigit(byte) != 0 ? 2 : static_cast<int>(std::isalpha(byte) != 0);
  };
  for (unsigned char const byte : std::string(model) + ' ') {
    if (spaced.back() != ' ' && kind(byte) != kind(spaced.back())) spaced += ' ';
    if (kind(byte) != 0) spaced += static_cast<char>(std::toupper(byte));
  }
  return spaced;
}

/// The architecture of a GPU model. A model that is not listed is a family of its own.
inline std::string gpu_family(std::string_view model) {
  // The first match wins, so the workstation cards, whose numbers mislead, come first.
  static std::vector<std::pair<std::string_view, std::vector<std::string_view>>> const families{
      {"Ada", {" ADA "}},
      {"Turing", {" QUADRO RTX ", " TITAN RTX ", " RTX 20", " GTX 16", " T 4 "}},
      {"Ada", {" RTX 40", " L 4 ", " L 20 ", " L 40 "}},
      {"Ampere",
       {" RTX A ", " RTX 30", " A 2 ", " A 10 ", " A 16 ", " A 30 ", " A 40 ", " A 100 ", " A 800 ",
        " A 4000 ", " A 5000 ", " A 6000 "}},
      {"Hopper", {" H 20 ", " H 100 ", " H 200 ", " H 800 ", " GH 200 "}},
      {"Blackwell",
       {" BLACKWELL ", " RTX 50", " B 100 ", " B 200 ", " B 300 ", " GB 200 ", " GB 300 "}},
      {"Volta", {" V 100 ", " TITAN V "}},
      {"CDNA 2", {" MI 210 ", " MI 250 "}},
      {"CDNA 3", {" MI 300 ", " MI 325 "}}};
  std::string const spaced = spaced_gpu_name(model);
  for (auto const& [family, marks] : families) {
    for (auto const mark : marks) {
      if (spaced.find(mark) != std::string::npos) return std::string(family);
    }
  }
  return spaced == " " ? "unknown" : spaced.substr(1, spaced.size() - 2);
}

}  // namespace tourney::detail
