#pragma once

#include <cstddef>
#include <type_traits>

namespace tourney {

/// A kernel family: specialize this for a tag type of your own. See docs/families.md.
template <class Tag>
struct family;

/// The texts of a kernel's files, each from TOURNEY_EMBED_SOURCE: one, or a list in braces.
struct source_files {
  static constexpr int most = 32;

  template <class... Texts>
  // NOLINTNEXTLINE(google-explicit-constructor): one file needs no braces.
  constexpr source_files(Texts const*... files) : texts{files...} {
    static_assert(sizeof...(Texts) <= most, "tourney: about.source takes up to 32 files");
  }

  char const* texts[most];  ///< Null past the last.
};

/// A family's `about` member.
struct about {
  /// The pattern of a workload's id: the family's name, a hyphen, and one `{name}` for each field
  /// of `shape`, in order, as in "softmax-{rows}x{cols}". A part in square brackets is left out
  /// while its field has its default value.
  char const* id = nullptr;
  char const* summary = "";  ///< What the kernel computes, for people and for prompts.
  char const* types = "";    ///< Its element types, such as "fp16".
  source_files source{};     ///< What prompts quote, and what retrieval compares.
  int oldest_sm = 0;         ///< The compute capabilities that it runs on: 90 is Hopper.
  int newest_sm = 9999;
  char const* header = __builtin_FILE();  ///< What an exported header includes.
};

/// The `kernel` member of a family whose kernel is a plain source file, with a macro for each knob
/// of its `variant`. See docs/t1.md.
struct kernel_file {
  char const* path;          ///< From the folder of the family's header.
  char const* name;          ///< Of the kernel, with any template arguments.
  char const* options = "";  ///< For NVRTC.
};

namespace detail {

template <class Tag>
concept from_file = std::is_same_v<decltype(family<Tag>::kernel), kernel_file const>;

}  // namespace detail

/// How far an output may be from the reference. A family's `tolerance` member holds for each
/// floating-point output that names none of its own. See docs/measuring.md.
struct tolerance {
  double relative_l2 = 0;   ///< ‖got − expected‖ ÷ ‖expected‖
  double worst = 0;         ///< The largest |got − expected| ÷ (|expected| + the typical value)
  double absolute = 0;      ///< An error this small counts as none. An integer has no other bound.
  bool infinities = false;  ///< The reference may hold them, and they must match exactly.
  bool compared = true;     ///< False leaves the output to the family's `compare`.
};

/// The tolerance of an output that only the family's `compare` can judge.
inline constexpr tolerance own_comparison{.compared = false};

/// One line of a family's `alignments`: a config needs this pointer on a multiple of `bytes`.
struct aligned {
  char const* name;
  void const* pointer;
  std::size_t bytes;
};

/// For a positive denominator. The result is an `int`, unless an argument has 64 bits.
template <class Numerator, class Denominator>
constexpr auto ceil_div(Numerator numerator, Denominator denominator) {
  using common = std::common_type_t<decltype(+numerator), decltype(+denominator)>;
  static_assert(std::is_integral_v<common>, "tourney: ceil_div takes whole numbers");
  auto const above = static_cast<common>(numerator);
  auto const below = static_cast<common>(denominator);
  using result = std::conditional_t<(sizeof(common) > sizeof(int)), common, int>;
  return static_cast<result>(above / below + (above % below > 0 ? 1 : 0));
}

}  // namespace tourney

/// Defines `char const name[]` as the text of the file that this line stands in, for
/// `about::source`. Use it at global scope. The assembler does the embedding, so no build step is
/// needed, and the linker keeps one copy.
#ifdef __CUDA_ARCH__
#define TOURNEY_EMBED_SOURCE(name) extern "C" char const name[]
#else
// clang-format off
#define TOURNEY_EMBED_SOURCE(name)                                          \
  asm(".pushsection .rodata." #name ",\"aG\",%progbits," #name ",comdat\n"  \
      ".weak " #name "\n"                                                   \
      #name ": .incbin \"" __FILE__ "\"\n"                                  \
      ".byte 0\n"                                                           \
      ".popsection");                                                       \
  extern "C" char const name[]
// clang-format on
#endif
