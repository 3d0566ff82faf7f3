#pragma once

#include <link.h>

#include <string_view>

#include "tourney/measure/code_digest.hpp"
#include "tourney/support/digest.hpp"
#include "tourney/support/files.hpp"

/// A line of "TAG DIGEST" for each family with a source of its own, and "* DIGEST" for the rest,
/// from tools/cmake/object_digests.cmake.
extern "C" [[gnu::weak]] char const tourney_object_digests[];

namespace tourney::detail {

/// All that the program loads from its file, but for the notes: their build id also covers the
/// names of the compiler's temporary files.
inline std::string program_digest() {
  static std::string const digest = [] {
    std::span<ElfW(Phdr) const> segments;
    auto const take_first = [](dl_phdr_info* object, std::size_t /*size*/, void* found) {
      *static_cast<decltype(segments)*>(found) = {object->dlpi_phdr, object->dlpi_phnum};
      return 1;
    };
    ::dl_iterate_phdr(take_first, &segments);
    std::string file = read_file("/proc/self/exe", 4096 * mebibyte);
    file.replace(0, sizeof(ElfW(Ehdr)), sizeof(ElfW(Ehdr)), '\0');  // Stripping changes it.
    for (auto const& part : segments) {
      if (part.p_type == PT_NOTE) file.replace(part.p_offset, part.p_filesz, part.p_filesz, '\0');
    }
    std::string parts;
    for (auto const& part : segments) {
      if (part.p_type != PT_LOAD) continue;
      parts += sha256(std::string_view(file).substr(part.p_offset, part.p_filesz));
    }
    return short_digest(parts);
  }();
  return digest;
}

TOURNEY_ENTRY std::string code_digest(std::string const& type_name) {
  if (tourney_object_digests == nullptr) return program_digest();
  std::string_view const table = tourney_object_digests;
  auto line = table.find("\n" + type_name + " ");
  if (line == std::string_view::npos) line = table.find("\n* ");
  return std::string(table.substr(table.find(' ', line) + 1, 16));
}

}  // namespace tourney::detail
