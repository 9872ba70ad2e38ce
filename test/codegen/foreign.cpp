#include "foreign.hpp"

#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <stdexcept>

namespace testing {

Folder::Folder() {
  std::string name = std::filesystem::temp_directory_path() / "symwalk-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  path_ = name;
}

Folder::~Folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

void Folder::write(const std::string& name, const std::string& text) const {
  std::ofstream(path_ / name) << text;
}

std::vector<std::string> Folder::run(const std::string& command) const {
  const std::string line = "cd '" + path_.string() + "' && (" + command + ") > output 2>&1";
  const int status = std::system(line.c_str());  // NOLINT(cert-env33-c, concurrency-mt-unsafe)
  std::ifstream output(path_ / "output");
  std::vector<std::string> lines;
  for (std::string text; std::getline(output, text);) lines.push_back(text);
  if (status == 0) return lines;

  std::string message = command + " failed after " + std::to_string(lines.size()) + " lines:";
  for (std::size_t i = lines.size() - std::min<std::size_t>(lines.size(), 30); i < lines.size();
       ++i) {
    message += "\n" + lines[i];
  }
  throw std::runtime_error(message);
}

}  // namespace testing
