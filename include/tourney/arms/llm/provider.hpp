#pragma once

#include <array>
#include <concepts>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "tourney/support/http.hpp"
#include "tourney/support/text_literal.hpp"

namespace tourney {

struct model_request {
  std::string prompt;
  std::string schema{};  ///< A JSON Schema of the reply, for providers that can enforce one.
};

/// A `malformed` reply is one that its provider could not hold to the schema, and says to discard.
enum class stop_reason { done, truncated, refused, malformed };

namespace detail {
inline constexpr std::array<std::string_view, 4> stop_names{"done", "truncated", "refused",
                                                            "malformed"};
}

constexpr auto const& names_of(stop_reason /*reason*/) { return detail::stop_names; }

/// What was not measured stays empty.
struct model_reply {
  std::string text;
  std::string model{};  ///< The model that answered, in the provider's own words.
  stop_reason stop = stop_reason::done;
  std::optional<long long> input_tokens{};
  std::optional<long long> output_tokens{};
  std::optional<double> latency_seconds{};
};

namespace detail {

/// A model behind one of the protocols that tourney speaks.
struct service {
  std::string_view provider;
  std::string_view model;
};

template <text_literal Provider, text_literal Model>
struct hosted_model {
  static constexpr service hosted{Provider.view(), Model.view()};
};

template <class Provider>
concept built_in_provider = std::same_as<decltype(Provider::hosted), service const>;

template <class Provider>
concept custom_provider = requires(Provider const source, model_request const& request) {
  { source.describe() } -> std::convertible_to<std::string>;
  { source.ask(request) } -> std::same_as<model_reply>;
};

/// A provider without its type.
struct any_provider {
  std::string name;
  /// Throws if a request could not be sent, and contacts nobody.
  std::function<void()> require_ready;
  std::function<model_reply(model_request const&, try_watch const&)> ask;
};

template <custom_provider Provider>
any_provider erase_provider(Provider const& source) {
  return {source.describe(),
          [=] {
            if constexpr (requires { source.require_ready(); }) source.require_ready();
          },
          [source](model_request const& request, try_watch const& watch) {
            watch.starting();
            return source.ask(request);
          }};
}

}  // namespace detail

/// A source of model replies. See docs/policies/provider.md.
template <class Provider>
concept provider = std::semiregular<Provider> &&
    (detail::built_in_provider<Provider> || detail::custom_provider<Provider>);

// These are structs because nvcc mangles a string that passes through an alias template.

template <detail::text_literal Model>
struct anthropic : detail::hosted_model<"anthropic", Model> {};

template <detail::text_literal Model>
struct vertex : detail::hosted_model<"vertex", Model> {};

template <detail::text_literal Model>
struct bedrock : detail::hosted_model<"bedrock", Model> {};

template <detail::text_literal Model>
struct openai_chat : detail::hosted_model<"openai-chat", Model> {};

template <detail::text_literal Model>
struct openai_responses : detail::hosted_model<"openai-responses", Model> {};

/// An OpenAI-compatible server of your own, such as llama.cpp's or vLLM.
template <detail::text_literal Model>
struct local_model : detail::hosted_model<"local", Model> {};

struct claude : anthropic<"claude-opus-4-8"> {};

}  // namespace tourney
