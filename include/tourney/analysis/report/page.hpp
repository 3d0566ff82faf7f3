#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tourney/analysis/report/svg.hpp"
#include "tourney/support/files.hpp"

namespace tourney::detail::reporting {

inline constexpr char const* style_sheet = R"(
* { box-sizing: border-box }
body { margin: 0; color: #1b2430; background: #fff; overflow-wrap: anywhere;
  font: 16px/1.55 Inter, system-ui, Helvetica, Arial, sans-serif; font-variant-ligatures: none }
header, section, footer { padding-inline: max(16px, 50% - 620px) }
header { padding-block: clamp(24px, 5vw, 56px) 32px; background: #f4f6f8 }
.brand { margin: 0; color: #0072b2; font-size: 13px; font-weight: 700; letter-spacing: .1em;
  text-transform: uppercase }
h1 { margin: 10px 0 14px; max-width: 29em; font-size: clamp(23px, 3vw, 36px); line-height: 1.22;
  letter-spacing: -.02em; font-weight: 650 }
code { font: inherit; font-weight: 550 }
h1 code { color: #0072b2; font-weight: inherit }
h2 { margin: 0 0 8px; font-size: 19px; line-height: 1.3; letter-spacing: -.01em }
p { margin: 0 0 10px }
.source, .aside, .notes, .about p, footer { color: #5a6573 }
.cards { display: flex; flex-wrap: wrap; gap: 0 16px; margin-top: 24px }
.cards > div { flex: 1 1 420px; display: flex; flex-direction: column; min-width: 0 }
.cards > div:empty, .notes:empty { display: none }
article { flex: auto; margin-bottom: 16px; padding: 18px 20px 10px; background: #fff;
  border: 1px solid #dfe3e8; border-radius: 8px }
article h2 { font-size: 17px }
b.clear { color: #005f96 }
b.unclear { font-weight: inherit }
.notes { margin: 0; padding-left: 18px; font-size: 14px }
section { display: grid; grid-template-columns: 240px minmax(0, 1fr); gap: 12px 40px;
  padding-block: 40px; border-top: 1px solid #dfe3e8 }
.about p, footer { font-size: 14px }
.exhibits { display: flex; flex-wrap: wrap; gap: 32px 56px; align-items: start; min-width: 0 }
dl { flex: 1 1 100%; margin: 0; font-size: 14px }
dt { font-weight: 550 }
dd { margin: 0 0 8px; color: #5a6573 }
figure, .table { margin: 0; max-width: 100%; overflow-x: auto }
figure { flex: 1 1 var(--width); max-width: min(100%, 1.3 * var(--width)) }
figure > svg { display: block; width: 100%; min-width: calc(.74 * var(--width)); height: auto }
.table { flex: 1 1 auto; /* A shadow shows on the side where there is more to scroll to. */
  background: linear-gradient(#fff, #fff) right / 16px 100% no-repeat local,
    linear-gradient(to left, #0003, #0000) right / 12px 100% no-repeat scroll }
table { width: 100%; border-collapse: collapse; font-size: 14px; white-space: nowrap;
  font-variant-numeric: tabular-nums }
th, td { padding: 7px 0 7px 18px; text-align: right; border-bottom: 1px solid #e8ebef }
th { font-weight: 550; white-space: normal; overflow-wrap: normal }
th:first-child { padding-left: 0; text-align: left }
thead th { color: #5a6573; font-size: 12px; vertical-align: bottom; border-color: #1b2430 }
footer { padding-block: 24px 40px; border-top: 1px solid #dfe3e8 }
@media (max-width: 1240px) { section { grid-template-columns: minmax(0, 1fr); padding-block: 28px } }
@media (max-width: 600px) { table { font-size: 12px } th, td { padding-left: 10px } }
@media print { figure, article, tr { break-inside: avoid } }
)";

/// Collects the report's sections, and saves each figure beside it.
class page {
 public:
  /// `stamp` goes under every figure, since figures travel without the page.
  page(fs::path out, std::string stamp) : out_(std::move(out)), stamp_(std::move(stamp)) {}

  /// Without a drawing, an older figure of that name is removed.
  markup figure(std::string const& name, std::optional<drawing> shown) {
    auto const path = out_ / "figures" / (name + ".svg");
    if (!shown) {
      std::error_code absent;
      fs::remove(path, absent);
      return {};
    }
    if (!stamp_.empty()) shown->footnote(stamp_);
    auto const svg = shown->finish();
    publish(path, svg.source, durability::cached);
    // A figure shrinks by a quarter at most. Past that it scrolls, and so stays legible.
    return fill(R"(<figure id="{}" tabindex="0" style="--width:{}px">{}</figure>)"
                "\n",
                name, shown->width(), svg);
  }

  /// A section without exhibits is left out.
  void section(char const* title, markup const& about, markup const& exhibits) {
    if (exhibits.empty()) return;
    sections_ += fill(R"(<section><div class="about"><h2>{}</h2>{}</div>)"
                      R"(<div class="exhibits">{}</div></section>)"
                      "\n",
                      title, about, exhibits);
  }

  void finish(markup const& opening, markup const& footer) const {
    auto const html = fill(
        "<!doctype html>\n"
        R"(<html lang="en"><head><meta charset="utf-8">)"
        R"(<meta name="viewport" content="width=device-width, initial-scale=1">)"
        R"(<meta http-equiv="Content-Security-Policy" )"
        R"(content="default-src 'none'; style-src 'unsafe-inline'">)"
        "<title>tourney report</title><style>{}</style></head>\n"
        "<body>{}\n<main>{}</main><footer>{}</footer></body></html>\n",
        markup{style_sheet}, opening, sections_, footer);
    publish(out_ / "report.html", html.source, durability::cached);
  }

 private:
  fs::path out_;
  std::string stamp_;
  markup sections_;
};

}  // namespace tourney::detail::reporting
