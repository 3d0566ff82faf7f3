#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "tourney/family/data_files.hpp"
#include "tourney/support/files.hpp"
#include "tourney/t1/launch.hpp"

namespace tourney::detail::t1 {

/// The bytes of `number` in that type.
inline std::string bytes_for(number_type type, long double number, std::string const& origin) {
  return with_number_type(type, [&]<class T>(T) {
    if (auto const kept = narrowed<T>(number))
      return std::string(reinterpret_cast<char const*>(&*kept), sizeof(T));
    throw error(fmt::format("{} gives {}, which is no {}", origin, static_cast<double>(number),
                            type.name()));
  });
}

/// A .npy file, or else the bare values.
inline host_array array_in(std::string const& path, number_type type) {
  std::string bytes = read_data(path);
  if (path.ends_with(".npy") || bytes.starts_with(npy_mark))
    return parse_npy(std::move(bytes), path);
  if (bytes.size() % type.bytes != 0)
    throw error(
        fmt::format("{} has {} bytes, no whole number of {}", path, bytes.size(), type.name()));
  return {path, type, {static_cast<long long>(bytes.size() / type.bytes)}, std::move(bytes)};
}

/// Reads the entries of Arguments, and the fills of ReferenceArguments.
class argument_reader {
 public:
  /// With `fixed_inputs`, a RandomSeed gives the values that it gives in KTT.
  argument_reader(field kernel, parameters const& all, dialect written_for, fs::path folder,
                  bool fixed_inputs)
      : kernel_(std::move(kernel)),
        all_(all),
        dialect_(written_for),
        folder_(std::move(folder)),
        fixed_inputs_(fixed_inputs) {}

  /// Those that the fills so far will read.
  [[nodiscard]] std::vector<std::string> const& files() const { return files_; }

  std::vector<argument> arguments() {
    constexpr std::size_t most_arguments = 1024;
    auto const entries = kernel_["Arguments"].items();
    if (entries.size() > most_arguments) kernel_["Arguments"].refuse("has over 1024 entries");
    std::vector<argument> all;
    for (auto const& entry : entries) {
      std::string name = entry["Name"].text_or("");
      auto const is_taken = [&](argument const& other) { return other.name == name; };
      std::replace_if(name.begin(), name.end(), std::not_fn(is_in_name), '_');
      if (name.empty()) name = fmt::format("argument_{}", all.size());
      while (std::any_of(all.begin(), all.end(), is_taken)) name += '_';
      all.push_back(read(entry, name));
    }
    return all;
  }

  filling fill_for(argument const& target, field const& entry) {
    auto const type = fill_type(entry);
    if (type == "BinaryRaw") return from_file(target, path_in(entry));
    if (type == "Generator") return generated(target, entry["DataSource"]);
    value const given = entry["FillValue"] || target.is_scalar ? entry["FillValue"].number()
                                                               : value(type == "Random");
    if (type == "Constant" && target.type.kind != 'f' && given.exact() != std::trunc(given.exact()))
      entry["FillValue"].refuse("has a fraction, and the type is " + target.type.name());
    std::string const bytes = bytes_for(target.type, given.exact(), entry["FillValue"].origin());
    if (type == "Constant" || target.is_scalar) return {filling::kind::constant, bytes};
    if (dialect_ == dialect::kernel_tuner && target.type.kind == 'f')
      return {filling::kind::normal};
    if (fixed_inputs_ && entry["RandomSeed"]) return seeded(target, given, entry["RandomSeed"]);
    return {.is = filling::kind::uniform, .most = given.real()};
  }

 private:
  static constexpr long long most_numbers = 1LL << 38;

  static std::string fill_type(field const& entry) {
    return entry["FillType"].choice({"Constant", "Random", "Generator", "BinaryRaw"}, "Constant");
  }

  [[nodiscard]] std::string path_in(field const& entry) const {
    return (folder_ / entry["DataSource"].text()).lexically_normal();
  }

  /// The type of its numbers, and how many of them an element has.
  static std::pair<number_type, long long> element_of(field const& entry) {
    std::string const name = lower_case(entry["Type"].text());
    if (name == "custom") {
      long long const bytes = entry["TypeSize"].formula().whole();
      if (bytes < 1 || bytes > 4096) entry["TypeSize"].refuse("must be from 1 to 4096");
      bool const floats = bytes % 4 == 0 && fill_type(entry) != "BinaryRaw";
      return floats ? std::pair(number_type{}, bytes / 4) : std::pair(number_type{'u', 1}, bytes);
    }
    for (std::size_t const bytes : {1, 2, 4, 8}) {
      for (number_type const whole : {number_type{'i', bytes}, {'u', bytes}, {'b', 1}}) {
        if (name == whole.name()) return {whole, 1};
      }
      std::string const real = bytes == 2 ? "half" : bytes == 4 ? "float" : "double";
      for (int const parts : {1, 2, 3, 4, 8, 16}) {
        if (bytes > 1 && name == real + (parts > 1 ? text_of(parts) : ""))
          return {{'f', bytes}, parts};
      }
    }
    entry["Type"].refuse(fmt::format(
        "is {:.40}; write bool, int8 to uint64, half, float, double, the like of float4, or custom",
        name));
  }

  /// Here a parameter's name is the list of its values.
  [[nodiscard]] long long size_in(field const& size) const {
    auto names = all_.names;
    std::vector<value> scope(all_.values.begin(), all_.values.end());
    if (kernel_["ProblemSize"] && to_text(size.raw()).find("ProblemSize") != std::string::npos) {
      std::vector<value> sides;
      for (auto const& side : problem_size_of(kernel_))
        sides.emplace_back(side.formula(all_.names).whole(all_.scope_at(all_.preferred)));
      names.emplace_back("ProblemSize");
      scope.emplace_back(std::move(sides));
    }
    return size.formula(names, expression::steps_once).whole(scope);
  }

  argument read(field const& entry, std::string const& name) {
    auto const [type, parts] = element_of(entry);
    argument made{name, type, static_cast<std::size_t>(parts)};
    made.is_scalar = entry["MemoryType"].choice({"Scalar", "Vector"}) == "Scalar";
    if (made.is_scalar && fill_type(entry) != "Constant" && fill_type(entry) != "Random")
      entry["FillType"].refuse("cannot fill a scalar; give its FillValue");
    if (!made.is_scalar) {
      long long const size =
          entry["Size"] || fill_type(entry) != "BinaryRaw"
              ? size_in(entry["Size"])
              : static_cast<long long>(array_in(path_in(entry), type).size()) / parts;
      if (size < 1 || size > most_numbers / parts) entry["Size"].refuse("must be from 1 to 2^38");
      made.count *= size;
      made.fills_variable = lower_case(entry["MemType"].text_or("")) == "constant";
      made.writable = entry["AccessType"].choice({"ReadOnly", "WriteOnly", "ReadWrite"},
                                                 "ReadWrite") != "ReadOnly";
    }
    made.fill = fill_for(made, entry);
    return made;
  }

  filling from_file(argument const& target, std::string const& path) {
    files_.push_back(path);
    auto const load = [path, name = target.name, type = target.type, count = target.count] {
      return with_number_type(type, [&]<class T>(T) {
        return array_in(path, type).exactly_as<T>(name, {static_cast<long long>(count)});
      });
    };
    return {.is = filling::kind::host, .host = load};
  }

  static filling generated(argument const& target, field const& source) {
    auto const generate = [formula = source.formula({"i"}), origin = source.origin(),
                           type = target.type, count = static_cast<long long>(target.count)] {
      std::string bytes;
      for (long long at = 0; at < count; ++at) {
        value const index(at);
        value const number = formula({&index, 1});
        if (!number.is_number()) throw error(origin + " must give numbers");
        bytes += bytes_for(type, number.exact(), origin);
      }
      return bytes;
    };
    return {.is = filling::kind::host, .host = generate};
  }

  static filling seeded(argument const& target, value const& most, field const& seed) {
    auto const draw = [start = seed.formula().whole(), origin = seed.origin(), type = target.type,
                       top = static_cast<float>(most.real()), count = target.count] {
      std::minstd_rand0 engine(start);
      std::uniform_real_distribution<float> uniform(std::min(0.0F, top), std::max(0.0F, top));
      std::string bytes;
      for (std::size_t at = 0; at < count; ++at) bytes += bytes_for(type, uniform(engine), origin);
      return bytes;
    };
    return {.is = filling::kind::host, .host = draw};
  }

  field kernel_;
  parameters const& all_;
  dialect dialect_;
  fs::path folder_;
  bool fixed_inputs_;
  std::vector<std::string> files_;
};

}  // namespace tourney::detail::t1
