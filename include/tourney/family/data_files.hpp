#pragma once

// Reads a tensor's values from a file. Like all that a family includes, it needs no other library.

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tourney/family/host_array.hpp"
#include "tourney/support/random.hpp"

namespace tourney {

/// The values of a tensor, as NumPy's `save` wrote them. Its family lists it in `data_files`.
struct npy_file {
  std::string path;
};

namespace detail {

inline std::string read_data(std::string const& path) {
  constexpr long long most_bytes = 16LL << 30;
  auto const refusal = [&](char const* cause) {
    return error("cannot read " + path + ": " + cause);
  };
  struct stat facts {};
  if (::stat(path.c_str(), &facts) != 0) throw refusal(std::strerror(errno));
  if (!S_ISREG(facts.st_mode)) throw refusal("it is not a regular file");
  if (facts.st_size > most_bytes) throw refusal("it is larger than the limit of 16 GiB");
  auto const close = [](std::FILE* open) { std::fclose(open); };
  std::unique_ptr<std::FILE, decltype(close)> const file(std::fopen(path.c_str(), "rb"), close);
  if (!file) throw refusal(std::strerror(errno));
  std::string bytes(static_cast<std::size_t>(facts.st_size), '\0');
  if (std::fread(bytes.data(), 1, bytes.size(), file.get()) != bytes.size())
    throw refusal("it ended early");
  return bytes;
}

/// Tells a changed file from its earlier self.
inline std::uint64_t checksum_of_data(std::string_view bytes) {
  std::uint64_t sum = bytes.size();
  for (std::size_t at = 0; at < bytes.size(); at += sizeof sum) {
    std::uint64_t word = 0;
    bytes.copy(reinterpret_cast<char*>(&word), sizeof word, at);
    sum = (sum ^ word) * 0x9e3779b97f4a7c15ULL;
    sum ^= sum >> 29;
  }
  return sum;
}

/// For a workload's `checks`, so that results from other data are told apart. Empty without files.
inline std::string data_note(std::vector<std::string> const& paths) {
  std::string digests;
  for (auto const& path : paths) digests += text_of(checksum_of_data(read_data(path))) + ' ';
  return paths.empty() ? "" : "; on the data files " + text_of(hash_name(digests));
}

inline constexpr std::string_view npy_mark = "\x93NUMPY";

/// The dictionary at the start of a .npy file, read as text.
class npy_header {
 public:
  npy_header(std::string_view file, std::string origin) : origin_(std::move(origin)) {
    if (!file.starts_with(npy_mark) || file.size() < 12) refuse("is not a .npy file");
    if (file[6] < 1 || file[6] > 3) refuse("is in a version of .npy after 3");
    start = file[6] == 1 ? 10 : 12;
    std::size_t length = 0;
    for (std::size_t at = start; at-- > 8;) length = 256 * length + std::uint8_t(file[at]);
    if (length > file.size() - start) refuse("is cut short");
    text_ = file.substr(start, length);
    start += length;
    read_type(after("descr"));
    by_columns = after("fortran_order").starts_with("True");
    read_shape(after("shape"), file.size() - start);
  }

  std::size_t start = 0;  ///< Of the values.
  number_type type;
  bool big_endian = false;
  bool by_columns = false;
  std::vector<long long> extents;

 private:
  [[noreturn]] void refuse(std::string const& cause) const { throw error(origin_ + ' ' + cause); }

  static std::string_view past(std::string_view text, char const* letters) {
    return text.substr(std::min(text.find_first_not_of(letters), text.size()));
  }

  [[nodiscard]] std::string_view after(std::string const& key) const {
    auto const at = text_.find(key);
    if (at == std::string_view::npos) refuse("is damaged: its header has no " + key);
    return past(text_.substr(at + key.size()), "'\": ");
  }

  void read_type(std::string_view text) {
    text = text.substr(0, text.find_first_of("'\""));
    auto const known = {"b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"};
    if (text.find_first_of("<>|=") != 0 ||
        std::count(known.begin(), known.end(), text.substr(1)) == 0)
      refuse("holds neither booleans, integers nor floating-point numbers of up to 64 bits");
    big_endian = text[0] == '>';
    type = {text[1], static_cast<std::size_t>(text[2] - '0')};
  }

  void read_shape(std::string_view text, std::size_t bytes) {
    constexpr std::size_t most_sides = 64;
    auto needed = static_cast<double>(type.bytes);
    for (text = past(text, "( "); !text.starts_with(')'); text = past(text, ", L")) {
      long long side = -1;
      char const* const end = std::from_chars(text.data(), text.data() + text.size(), side).ptr;
      if (side < 0 || extents.size() == most_sides) refuse("is damaged: its shape is unreadable");
      text.remove_prefix(end - text.data());
      needed *= static_cast<double>(extents.emplace_back(side));
    }
    if (needed != static_cast<double>(bytes))
      refuse("is damaged: its shape takes " + text_of(needed) + " bytes, and it has " +
             text_of(bytes));
  }

  std::string origin_;
  std::string_view text_;
};

/// From the order of Fortran, where the first index is the fastest.
inline std::string by_rows(host_array const& array) {
  std::string turned(array.bytes.size(), '\0');
  for (std::size_t from = 0; from < array.size(); ++from) {
    std::size_t to = 0;
    std::size_t rest = from;
    for (std::size_t const side : array.extents)
      to = to * side + std::exchange(rest, rest / side) % side;
    std::memcpy(&turned[to * array.type.bytes], &array.bytes[from * array.type.bytes],
                array.type.bytes);
  }
  return turned;
}

inline host_array parse_npy(std::string file, std::string const& origin) {
  npy_header const header(file, origin);
  host_array array{origin, header.type, header.extents, std::move(file)};
  array.bytes.erase(0, header.start);
  for (std::size_t at = 0; header.big_endian && at < array.bytes.size(); at += array.type.bytes)
    std::reverse(array.bytes.data() + at, array.bytes.data() + at + array.type.bytes);
  if (header.by_columns) array.bytes = by_rows(array);
  return array;
}

}  // namespace detail
}  // namespace tourney
