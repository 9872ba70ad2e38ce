// What compiled code asks of the system, seen by standing in for `operator new` and `mprotect`.
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <new>

#include "support/catch.hpp"
#include "symwalk/compile.hpp"

namespace {

std::atomic<std::size_t> bytes_allocated;
std::atomic<bool> forbids_execution;
std::atomic<int> last_protection;

std::size_t allocated_by(const auto& action) {
  const std::size_t before = bytes_allocated;
  action();
  return bytes_allocated - before;
}

void* counted(std::size_t bytes, std::size_t alignment) noexcept {
  bytes_allocated += bytes;
  return std::aligned_alloc(alignment, (bytes / alignment + 1) * alignment);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
void* operator new(std::size_t bytes) { return counted(bytes, 16); }
void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept { return counted(bytes, 16); }
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return counted(bytes, static_cast<std::size_t>(alignment));
}
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t) noexcept { std::free(block); }
void operator delete(void* block, std::align_val_t) noexcept { std::free(block); }
void operator delete(void* block, std::size_t, std::align_val_t) noexcept { std::free(block); }

extern "C" int mprotect(void* pages, std::size_t bytes, int protection) noexcept {
  last_protection = protection;
  if (forbids_execution && (protection & PROT_EXEC) != 0) {
    errno = EACCES;
    return -1;
  }
  return static_cast<int>(syscall(SYS_mprotect, pages, bytes, protection));
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

using namespace symwalk;

TEST_CASE("a call allocates nothing", "[compile]") {
  Program program;
  const Expr expr = program.parse("Where(Ne(b, 0), a // b, -1) + FloorToInt(log2(a)) + 3**b");
  const Compiled code = compile(expr, {}, {.backend = GENERATE(Backend::jit, Backend::vm)});
  Word total = 0;
  CHECK(allocated_by([&] { total = code({9, 2}) + code({9, 0}); }) == 0);
  CHECK(total == (4 + 3 + 9) + (-1 + 3 + 1));
}

TEST_CASE("a batch's memory does not grow with its points", "[batch]") {
  Program program;
  const Compiled code = compile(program.parse("(i*n + j) // 7 % n"));
  std::vector<Word> input(1'000'000, 5);
  std::vector<Word> table(input.size());
  const auto for_points = [&](std::size_t count) {
    const std::vector<Loop> loops{{"i", static_cast<Word>(count / 100)}, {"j", 100}};
    return allocated_by([&] {
      code.tabulate(loops, {{"n", 100}}, {{table.data(), count}});
      code.map({{"i", {input.data(), count}}}, {{"j", 1}, {"n", 100}}, {{table.data(), count}});
    });
  };
  const std::size_t few = for_points(10'000);
  CHECK(few > 0);
  CHECK(for_points(1'000'000) < 2 * few);
}

TEST_CASE("executable pages are not writable, and the VM runs without them", "[compile]") {
  Program program;
  const Expr expr = program.parse("a // 3");
  if (compile(expr).backend() == Backend::jit) CHECK(last_protection == (PROT_READ | PROT_EXEC));
  forbids_execution = true;
  const Compiled code = compile(expr);
  forbids_execution = false;
  CHECK(code.backend() == Backend::vm);
  CHECK(code({-4}) == -2);
}
