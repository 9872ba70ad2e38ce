#include "native.hpp"

#include <dlfcn.h>

#include <stdexcept>

#include "codegen/foreign.hpp"

namespace bench {

Native::Native(const std::string& source, const std::string& flags) {
  const testing::Folder folder;
  folder.write("source", source);
  const auto lines = folder.run("gcc " + flags + " -shared -fPIC source -o native.so -lm && pwd");
  library_ = dlopen((lines.back() + "/native.so").c_str(), RTLD_NOW);
  if (library_ == nullptr) throw std::runtime_error("cannot load what gcc made");
}

Native::~Native() { dlclose(library_); }

void* Native::address(const std::string& name) const {
  void* const found = dlsym(library_, name.c_str());
  if (found == nullptr) throw std::runtime_error("gcc made no " + name);
  return found;
}

}  // namespace bench
