#pragma once

#include <concepts>
#include <string>
#include <vector>

namespace tourney {

/// What is embedded. Shapes and GPUs are compared apart, so a kernel needs one vector for all.
struct kernel_text {
  std::string family;
  std::string summary;
  std::string source;
  std::vector<std::string> knobs;
};

/// Turns kernels into vectors, whose cosine says how alike they are; from `threshold` on they count
/// as relatives. A corpus records `describe`, and refuses another embedder. Threads call `embed` at
/// once. See docs/policies/embedder.md.
template <class Embedder>
concept embedder = std::default_initializable<Embedder> &&
    requires(Embedder const embeds, kernel_text const& kernel) {
  { embeds.describe() } -> std::convertible_to<std::string>;
  { embeds.threshold() } -> std::convertible_to<double>;
  { embeds.embed(kernel) } -> std::same_as<std::vector<float>>;
};

namespace detail {

/// An embedder without its type.
class any_embedder {
 public:
  virtual ~any_embedder() = default;
  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual double threshold() const = 0;
  [[nodiscard]] virtual std::vector<float> embed(kernel_text const& kernel) const = 0;
};

template <embedder Embedder>
class erased_embedder final : public any_embedder {
 public:
  [[nodiscard]] std::string name() const override { return embeds_.describe(); }
  [[nodiscard]] double threshold() const override { return embeds_.threshold(); }
  [[nodiscard]] std::vector<float> embed(kernel_text const& kernel) const override {
    return embeds_.embed(kernel);
  }

 private:
  Embedder embeds_{};
};

}  // namespace detail

}  // namespace tourney
