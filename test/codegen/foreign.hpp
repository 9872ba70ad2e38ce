#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

/// Runs generated code under the tools that users would run it under.
namespace testing {

/// A temporary folder, removed with its files.
class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  void write(const std::string& name, const std::string& text) const;
  /// The lines that a shell command prints, run in the folder. If it fails, this throws them.
  [[nodiscard]] std::vector<std::string> run(const std::string& command) const;

 private:
  std::filesystem::path path_;
};

inline constexpr const char* as_c99 =
    "cc -std=c99 -O0 -Wall -Wextra -Werror -pedantic -fsanitize=undefined,float-cast-overflow "
    "-fsanitize-undefined-trap-on-error";
inline constexpr const char* as_c23 = "cc -std=c23 -O0 -Wall -Wextra -Werror -pedantic";
/// With every liberty that a compiler takes by default, fused multiply-adds among them.
inline constexpr const char* as_cpp =
    "c++ -x c++ -std=gnu++23 -O1 -fexpensive-optimizations -march=native -ffp-contract=fast -Wall "
    "-Wextra -Werror";

}  // namespace testing
