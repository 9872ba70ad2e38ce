#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "symwalk/analyzer.hpp"
#include "symwalk/expr_list.hpp"

namespace symwalk {

enum class Backend : std::uint8_t {
  jit,    ///< x86-64 machine code.
  vm,     ///< The portable register machine.
  exact,  ///< The reference evaluator.
};

/// "jit", "vm" or "exact".
SYMWALK_API std::string_view backend_name(Backend backend);

struct CompileOptions {
  /// The order of the arguments. By default, the expressions' symbols in name order. It may name
  /// symbols that they do not use.
  std::vector<SymbolName> parameters{};
  /// The first back end to try. One that this build, system or expression rules out gives way to
  /// the next.
  Backend backend = Backend::jit;
};

/// An argument or result of a call: an integer, 0 or 1 for a boolean, or the bits of a double.
using Word = std::int64_t;
constexpr Word real_to_word(double value) { return std::bit_cast<Word>(value); }
constexpr double word_to_real(Word word) { return std::bit_cast<double>(word); }

/// A borrowed array of `int64_t`, `double` or `bool`. `Void` is `void` if it is written to.
template <class Void>
class BasicColumn {
  template <class T>
  using Element = std::conditional_t<std::is_const_v<Void>, const T, T>;

 public:
  BasicColumn(Element<std::int64_t>* data, std::size_t size) : data_(data), size_(size) {}
  BasicColumn(Element<double>* data, std::size_t size)
      : data_(data), size_(size), type_(Type::real) {}
  BasicColumn(Element<bool>* data, std::size_t size)
      : data_(data), size_(size), type_(Type::boolean) {}
  /// From a vector, an array or a span.
  template <class Array>
    requires requires(Array& array) { std::span(array); }
  BasicColumn(Array&& array) : BasicColumn(std::data(array), std::size(array)) {}

  [[nodiscard]] Void* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Type type() const { return type_; }

 private:
  Void* data_;
  std::size_t size_;
  Type type_ = Type::integer;
};

using InputColumn = BasicColumn<const void>;
using OutputColumn = BasicColumn<void>;

/// A symbol that takes its values from an array.
struct NamedColumn {
  SymbolName symbol;
  InputColumn values;
};

/// `for symbol in range(extent)`.
struct Loop {
  SymbolName symbol;
  std::int64_t extent = 0;
};

struct BatchOptions {
  /// The most threads to use; 0 is one for each processor. A small batch uses fewer.
  unsigned threads = 1;
};

/// Evaluates expressions quickly, with the results and errors of `evaluate`. It is immutable, cheap
/// to copy, safe to share between threads, and independent of what it was compiled from.
///
/// A call runs in machine words and allocates nothing. Where a value overflows, an operation is
/// undefined or an argument is outside its range, the reference evaluator answers instead.
class SYMWALK_API Compiled {
 public:
  struct Parameter {
    std::string name;
    Type type = Type::integer;
  };

  [[nodiscard]] std::span<const Parameter> parameters() const;
  [[nodiscard]] std::span<const Type> result_types() const;
  [[nodiscard]] Backend backend() const;

  /// The value of the only expression. One that does not fit a Word is `Errc::overflow`.
  Word operator()(std::span<const Word> arguments) const {
    if (arguments.size() == only_argument_count_) [[likely]] {
      const Answer answer = entry_(arguments.data(), nullptr, context_);
      if (answer.valid) [[likely]] {
        return answer.last;
      }
    }
    return call_exactly(arguments);
  }
  Word operator()(std::initializer_list<Word> arguments) const {
    return (*this)(std::span(arguments.begin(), arguments.size()));
  }
  /// The value of each expression. The two spans must not overlap.
  void run(std::span<const Word> arguments, std::span<Word> results) const {
    if (!run_in_words(arguments, results)) run_exactly(arguments, results);
  }
  /// `run`, but false where an expression is undefined.
  [[nodiscard]] bool try_run(std::span<const Word> arguments, std::span<Word> results) const {
    return run_in_words(arguments, results) || try_run_exactly(arguments, results);
  }
  /// By name, with arguments and results of any size.
  [[nodiscard]] std::vector<Scalar> evaluate(const Point& at) const;

  /// Evaluates at each row of `columns`, into one array for each expression. `fixed` gives the
  /// other symbols. All arrays have one length, and no result overlaps another array. An error
  /// names the first row that has one; the results are then unspecified.
  void map(const std::vector<NamedColumn>& columns, const Point& fixed,
           const std::vector<OutputColumn>& results, BatchOptions options = {}) const;
  /// The same at each point of a loop nest, outermost loop first. The results have one element for
  /// each point.
  void tabulate(const std::vector<Loop>& loops, const Point& fixed,
                const std::vector<OutputColumn>& results, BatchOptions options = {}) const;
  /// `tabulate` for as many points as the results hold, from point number `first` on.
  void tabulate_from(std::size_t first, const std::vector<Loop>& loops, const Point& fixed,
                     const std::vector<OutputColumn>& results, BatchOptions options = {}) const;

  struct State;
  /// How a back end is called. It writes every result but the last, which comes in a register.
  struct Answer {
    Word last;
    bool valid;
  };
  using Entry = Answer (*)(const Word* arguments, Word* results, const void* context);

  explicit Compiled(std::shared_ptr<const State> state);
  // No moves, so that no Compiled is ever left without its code.
  Compiled(const Compiled&) = default;
  Compiled& operator=(const Compiled&) = default;
  ~Compiled() = default;

 private:
  [[nodiscard]] bool run_in_words(std::span<const Word> arguments, std::span<Word> results) const {
    if (arguments.size() != argument_count_ || results.size() != result_count_) return false;
    const Answer answer = entry_(arguments.data(), results.data(), context_);
    results.back() = answer.last;
    return answer.valid;
  }
  [[gnu::cold]] [[nodiscard]] Word call_exactly(std::span<const Word> arguments) const;
  [[gnu::cold]] void run_exactly(std::span<const Word> arguments, std::span<Word> results) const;
  [[gnu::cold]] [[nodiscard]] bool try_run_exactly(std::span<const Word> arguments,
                                                   std::span<Word> results) const;

  std::shared_ptr<const State> state_;
  Entry entry_;
  const void* context_;
  std::size_t argument_count_;
  std::size_t result_count_;
  /// `argument_count_` if there is just one result, else a count that no span has.
  std::size_t only_argument_count_;
};

/// The number of points of a loop nest. A negative extent, or more than 2**63 points, is an error.
SYMWALK_API std::size_t count_points(const std::vector<Loop>& loops);

/// Compiles expressions, which share their subexpressions. Ranges and facts only make the code
/// quicker: each bound that it relies on is tested in every call.
SYMWALK_API Compiled compile(const ExprList& exprs, const Ranges& ranges = {},
                             const CompileOptions& options = {});
SYMWALK_API Compiled compile(const ExprList& exprs, Analyzer& analyzer,
                             const CompileOptions& options = {});

}  // namespace symwalk
