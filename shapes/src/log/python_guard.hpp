#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace symwalk::detail {

/// A guard in the Python that PyTorch prints, respelled as expression text.
struct PythonGuard {
  /// A name, or something like `L['x'].size()[0]`, and where it stands in `text`.
  struct Source {
    std::string spelling;
    std::size_t position;
  };

  std::string_view code{};     ///< As written, without its comment.
  std::string_view comment{};  ///< From its `#` on.
  std::string text{};          ///< Without the sources.
  std::vector<Source> sources{};
  /// It has what no shape guard has: a string, `None`, `is` or a call of an unknown function.
  bool foreign = false;
  /// It has a float but converts nothing to one, so its sources other than sizes are floats.
  bool floats_only = false;

  /// The whole text, with each source as `symbol_text` gives it.
  [[nodiscard]] std::string with_symbols(
      const std::function<std::string(const std::string&)>& symbol_text) const;
};

PythonGuard respell_python(std::string_view line);

/// Whether the source is a size or a count, which cannot be negative.
bool is_size(std::string_view source);
/// Whether the text reads a tensor's size, stride or offset.
bool reads_layout(std::string_view text);

}  // namespace symwalk::detail
