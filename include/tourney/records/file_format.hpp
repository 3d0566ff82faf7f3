#pragma once

// Slow to compile: include it from .ipp files only.

#include <string>
#include <string_view>

#include "tourney/support/codec.hpp"
#include "tourney/support/files.hpp"

namespace tourney::detail {

/// A sound file that this build cannot read. It must not be treated as a damaged one.
struct other_version : error {
  using error::error;
};

/// Each of our files starts with {"format": …, "version": …}. A build writes the newest version
/// that it knows, and reads every one from the oldest.
struct file_format {
  std::string_view name;
  int oldest = 1;
  int newest = 1;
  /// Turns an object of the version `from` into one of the next.
  void (*upgrade)(json& object, int from) = nullptr;

  template <record Record>
  [[nodiscard]] json write(Record const& contents) const {
    json object{{"format", name}, {"version", newest}};
    json fields = encode(contents);
    for (auto const& field : fields.items()) object[field.key()] = std::move(field.value());
    return object;
  }

  /// `origin` names the file, or the line of one, in errors.
  template <record Record>
  [[nodiscard]] Record read(json object, std::string_view origin) const {
    int version = version_of(object, origin);
    return decoding(origin, [&] {
      while (version < newest) upgrade(object, version++);
      return decode<Record>(object);
    });
  }

  template <record Record>
  void save(fs::path const& path, Record const& contents, int indent = -1,
            durability keep = durability::synced) const {
    publish(path, to_text(write(contents), indent) + '\n', keep);
  }

  template <record Record>
  [[nodiscard]] Record load(fs::path const& path) const {
    return read<Record>(parse_json(read_file(path), path.string()), path.string());
  }

  /// Refuses another format, and a version outside the range.
  int version_of(json const& object, std::string_view origin) const {
    if (!object.is_object() || object.value("format", json()) != name) {
      throw error(fmt::format("{} is not in the format \"{}\"", origin, name));
    }
    json const found = object.value("version", json());
    if (!found.is_number()) {
      throw error(fmt::format("{} is damaged: its version is {:.80}, not a number", origin,
                              to_text(found)));
    }
    for (int version = oldest; version <= newest; ++version) {
      if (found == version) return version;
    }
    throw other_version(
        fmt::format("{} has version {} of \"{}\", and this build reads {}; upgrade tourney", origin,
                    to_text(found), name,
                    oldest == newest ? fmt::format("version {}", newest)
                                     : fmt::format("versions {} to {}", oldest, newest)));
  }
};

}  // namespace tourney::detail
