#pragma once

#include <elf.h>

#include <cstring>
#include <string>
#include <string_view>

#include "tourney/support/digest.hpp"
#include "tourney/support/files.hpp"

namespace tourney::detail {

/// A digest of this program's GPU code. Unlike a kernel's embedded source, it also changes with the
/// headers that the kernel includes and with the compiler's flags.
inline std::string device_code_digest() {
  std::string const program = read_file("/proc/self/exe", 2048 * mebibyte);
  Elf64_Ehdr header;
  std::memcpy(&header, program.data(), sizeof header);
  auto const section = [&](std::size_t index) {
    Elf64_Shdr entry;
    std::memcpy(&entry, &program[header.e_shoff + index * sizeof entry], sizeof entry);
    return entry;
  };
  for (std::size_t index = 0; index < header.e_shnum; ++index) {
    Elf64_Shdr const entry = section(index);
    if (std::string_view(&program[section(header.e_shstrndx).sh_offset + entry.sh_name]) ==
        ".nv_fatbin") {
      return sha256(std::string_view(program).substr(entry.sh_offset, entry.sh_size)).substr(0, 16);
    }
  }
  return "none";
}

}  // namespace tourney::detail
