#pragma once

// A record is a struct whose fields are declared by BOOST_HANA_DEFINE_STRUCT, in the order and with
// the names that they have in a file; codec.hpp reads and writes any such. The macro takes no
// initializers, so make a record with {}. A field that older files lack is a std::optional or a
// sparse_text. Slow to compile: include it from .ipp files only.

#include <boost/hana/define_struct.hpp>

#include <string>
#include <utility>
#include <vector>

namespace tourney::detail {

/// JSON kept as text, which takes a tenth of the memory. Empty stands for null.
struct json_text : std::string {
  using std::string::string;
  // NOLINTNEXTLINE(google-explicit-constructor): the two differ only in how they are stored.
  json_text(std::string text) : std::string(std::move(text)) {}
};

/// Text that is left out of a file while it is empty.
struct sparse_text : std::string {
  using std::string::string;
  // NOLINTNEXTLINE(google-explicit-constructor): the two differ only in how they are stored.
  sparse_text(std::string text) : std::string(std::move(text)) {}
};

/// A list that is left out of a file while it is empty.
template <class T>
struct sparse_list : std::vector<T> {};

/// A number that is left out of a file while it is zero.
struct sparse_number {
  double value = 0;
  [[nodiscard]] bool empty() const { return value == 0; }
};

}  // namespace tourney::detail
