#include <algorithm>
#include <bit>
#include <cstring>
#include <future>
#include <optional>
#include <thread>

#include "../machine/semantics.hpp"
#include "plan.hpp"
#include "state.hpp"
#include "symwalk/builders.hpp"
#include "symwalk/evaluate.hpp"
#include "tiling.hpp"

namespace symwalk {
namespace {

using machine::block_lanes;
using machine::Bounds;
using machine::Plan;

/// Below this, making a Plan costs more than calling the compiled code at each point.
constexpr std::size_t fewest_for_lanes = 256;
/// Below this, starting a thread costs more than it saves.
constexpr std::size_t fewest_for_a_thread = std::size_t{1} << 17U;

/// From here on, the work may take ten times as long as simplifying it does.
constexpr double passes_worth_simplifying = 8e6;

/// Where a parameter's values come from. One that is not used keeps the default.
struct Source {
  const InputColumn* column = nullptr;
  /// A loop's variable is `point / period % extent`.
  std::size_t period = 0;
  std::size_t extent = 0;
  Scalar fixed{};

  [[nodiscard]] bool is_loop() const { return period != 0; }
  [[nodiscard]] bool is_fixed() const { return column == nullptr && !is_loop(); }
  /// Of a source that is not fixed.
  [[nodiscard]] Word at(std::size_t point) const {
    if (is_loop()) return static_cast<Word>(point / period % extent);
    if (column->type() == Type::boolean)
      return static_cast<const bool*>(column->data())[point] ? 1 : 0;
    Word word = 0;
    std::memcpy(&word, static_cast<const Word*>(column->data()) + point, sizeof word);
    return word;
  }
};

/// Bounds around `seen` that are likely to hold the rest of a column too. They span a power of two,
/// so they are quick to test, and a batch is planned again only a few times.
Bounds roomy(Bounds seen) {
  const auto ones = [](Word value) {
    return machine::word_of((1UL << std::bit_width(static_cast<std::uint64_t>(value))) - 1);
  };
  if (seen.lo > 0 && seen.hi <= Word{1} << 62U) return {1, ones(seen.hi - 1) + 1};
  const Word most = ones(std::max(seen.hi, ~seen.lo));
  return {seen.lo < 0 ? ~most : 0, most};
}

class Batch {
 public:
  /// The results start at point number `first`.
  Batch(const Compiled::State& state, const std::vector<OutputColumn>& results, std::size_t first)
      : state_(state),
        roots_(state.roots),
        results_(results),
        first_(first),
        sources_(state.parameters.size()) {
    if (results.size() != state.roots.size()) {
      fail(Errc::arity, "the compiled code gives ", state.roots.size(), " results, not ",
           results.size());
    }
    for (std::size_t i = 0; i < results.size(); ++i) {
      require_length(results[i].size(), "result ", i);
      if (results[i].type() != state.result_types[i]) {
        fail(Errc::type, "result ", i, " is of type ", state.result_types[i],
             ", but its array is of type ", results[i].type());
      }
    }
  }

  [[nodiscard]] std::size_t size() const { return results_[0].size(); }

  void bind(const std::vector<NamedColumn>& columns, const Point& fixed) {
    Env<Source> varying;
    for (const NamedColumn& column : columns) {
      require_length(column.values.size(), "the column ", column.symbol.text());
      require_apart(column);
      declare(varying, column.symbol, {.column = &column.values}, fixed);
    }
    bind(varying, fixed);
    columns_ = size();
  }

  void bind(const std::vector<Loop>& loops, const Point& fixed) {
    Env<Source> varying;
    std::size_t period = std::max<std::size_t>(count_points(loops), 1);
    for (const Loop& loop : loops) {
      const auto extent = static_cast<std::size_t>(std::max<Word>(loop.extent, 1));
      period = std::max<std::size_t>(period / extent, 1);
      declare(varying, loop.symbol, {.period = period, .extent = extent}, fixed);
    }
    bind(varying, fixed);
    if (size() >= fewest_for_lanes) {
      machine::Tiling tiling = machine::choose_tiling(roots_, loops);
      if (tiling.passes * static_cast<double>(size()) > passes_worth_simplifying) {
        simplify(loops, tiling);
      }
      columns_ = tiling.columns;
      rows_ = count_points(loops) / columns_;
    }
    unit_ = "point ";
  }

  void run(BatchOptions options) const {
    const std::size_t allowed =
        options.threads != 0 ? options.threads : std::thread::hardware_concurrency();
    const std::size_t threads =
        std::max<std::size_t>(std::min(allowed, size() / fewest_for_a_thread), 1);
    const auto start = [&](std::size_t part) {
      return first_ + (part == threads ? size() : size() / threads * part);
    };
    std::vector<std::future<void>> others;
    for (std::size_t part = 1; part < threads; ++part) {
      others.push_back(std::async(std::launch::async | std::launch::deferred,
                                  [&, part] { run_part(start(part), start(part + 1)); }));
    }
    // In this order, the error that comes out is the one at the earliest point.
    run_part(start(0), start(1));
    for (std::future<void>& other : others) other.get();
  }

 private:
  void require_length(std::size_t length, std::string_view what, const auto& which) const {
    if (length == size()) return;
    fail(Errc::invalid_argument, what, which, " has ", length, " elements, but result 0 has ",
         size());
  }

  void require_apart(const NamedColumn& input) const {
    const auto extent = [](const auto& column) {
      const auto begin = reinterpret_cast<std::uintptr_t>(column.data());
      return std::pair(begin, begin + column.size() * (column.type() == Type::boolean ? 1 : 8));
    };
    const auto [begin, end] = extent(input.values);
    for (const OutputColumn& result : results_) {
      if (extent(result).first < end && begin < extent(result).second) {
        fail(Errc::invalid_argument, "a result overlaps the column ", input.symbol.text(),
             "; give it an array of its own");
      }
    }
  }

  static void declare(Env<Source>& varying, const SymbolName& symbol, const Source& source,
                      const Point& fixed) {
    if (varying.find(symbol.text()) != nullptr || fixed.find(symbol.text()) != nullptr) {
      fail(Errc::name_clash, "the symbol ", symbol.text(), " is given values twice");
    }
    varying.set(symbol, source);
  }

  void bind(const Env<Source>& varying, const Point& fixed) {
    for (std::size_t i = 0; i < sources_.size(); ++i) {
      if (!state_.inputs[i].symbol.valid()) continue;
      const auto& [name, type] = state_.parameters[i];
      const Source* const source = varying.find(name);
      if (source == nullptr) {
        sources_[i].fixed = evaluate(state_.inputs[i].symbol, fixed);
        continue;
      }
      const Type given = source->is_loop() ? Type::integer : source->column->type();
      if (given != type) {
        fail(Errc::type, "the symbol ", name, " is of type ", type, ", but its values are of type ",
             given);
      }
      sources_[i] = *source;
    }
  }

  /// With the sizes known, much of an index cancels. A simpler form may have a value where the
  /// original has none, so it stands in only if nothing in the original can fail in this nest.
  void simplify(const std::vector<Loop>& loops, machine::Tiling& tiling) try {
    auto analyzer = std::make_unique<Analyzer>(Analyzer::Options{.steps = 2000});
    Program& program = analyzer->program();
    Env<Expr> sizes;
    std::vector<machine::Input> inputs;
    for (const Source& source : sources_) {
      const Expr symbol = state_.inputs[inputs.size()].symbol;
      const auto last = static_cast<Word>(source.extent - 1);
      inputs.push_back({symbol, {0, last}, 0, source.is_loop() ? nullptr : &source.fixed});
      if (source.is_loop()) analyzer->bound(symbol, {0, last});
      if (source.is_fixed() && symbol.valid()) sizes.set(symbol, program.constant(source.fixed));
    }
    machine::Code code;
    machine::lower(roots_, inputs, {.checks = machine::Checks::precise}, nullptr, code);
    if (std::ranges::any_of(code.instructions, machine::can_fail, &machine::Instruction::op))
      return;

    std::vector<Expr> roots = roots_;
    for (Expr& root : roots) root = analyzer->simplify(substitute(program, root, sizes));
    const machine::Tiling simpler = machine::choose_tiling(roots, loops);
    if (simpler.passes >= tiling.passes) return;
    tiling = simpler;
    roots_ = std::move(roots);
    simplifier_ = std::move(analyzer);
  } catch (const Error&) {
    // The original runs, and reports any fault of its own at the point that has it.
    return;
  }

  [[nodiscard]] Expr symbol_of(std::size_t parameter) const {
    return roots_[0].program().find_symbol(state_.parameters[parameter].name);
  }

  void set_result(std::size_t index, std::size_t point, Word value) const {
    const OutputColumn& column = results_[index];
    if (column.type() == Type::boolean) {
      static_cast<bool*>(column.data())[point - first_] = value != 0;
    } else {
      std::memcpy(static_cast<Word*>(column.data()) + (point - first_), &value, sizeof value);
    }
  }

  void run_exactly(std::size_t point) const {
    Point at;
    for (std::size_t i = 0; i < sources_.size(); ++i) {
      const auto& [name, type] = state_.parameters[i];
      const Source& source = sources_[i];
      at.set(name, source.is_fixed() ? source.fixed : machine::scalar_of(source.at(point), type));
    }
    try {
      for (std::size_t i = 0; i < results_.size(); ++i) {
        set_result(i, point, state_.fitted(i, evaluate(state_.roots[i], at)));
      }
    } catch (const Error& error) {
      fail(error.code(), "at ", unit_, point, ": ", error.what());
    }
  }

  void run_point_by_point(std::size_t begin, std::size_t end) const {
    std::vector<Word> arguments;
    bool in_words = true;
    for (const Source& source : sources_) {
      const std::optional<Word> word = machine::word_of(source.fixed);
      in_words = in_words && word.has_value();
      arguments.push_back(word.value_or(0));
    }
    std::vector<Word> results(results_.size());
    const auto& [entry, context] = state_.runnable;
    for (std::size_t point = begin; point < end; ++point) {
      for (std::size_t i = 0; i < sources_.size(); ++i) {
        if (!sources_[i].is_fixed()) arguments[i] = sources_[i].at(point);
      }
      const Compiled::Answer answer = entry(arguments.data(), results.data(), context.get());
      results.back() = answer.last;
      if (in_words && answer.valid) {
        for (std::size_t i = 0; i < results.size(); ++i) set_result(i, point, results[i]);
      } else {
        run_exactly(point);
      }
    }
  }

  void run_part(std::size_t begin, std::size_t end) const;

  /// One thread's share of the batch.
  class Part;

  const Compiled::State& state_;
  /// What the lanes compute: the state's roots, or simpler ones of `simplifier_`.
  std::vector<Expr> roots_;
  std::unique_ptr<Analyzer> simplifier_;
  const std::vector<OutputColumn>& results_;
  std::size_t first_;
  std::vector<Source> sources_;
  /// The points form a table of this shape. Arrays are one row.
  std::size_t rows_ = 1;
  std::size_t columns_ = 1;
  std::string_view unit_ = "row ";
};

class Batch::Part {
 public:
  explicit Part(const Batch& batch) : batch_(batch), counters_(batch.sources_.size()) {
    // The declared ranges play no part: the batch's own are tighter.
    for (const Source& source : batch.sources_) {
      machine::Input input{.symbol = batch.symbol_of(inputs_.size())};
      if (source.is_fixed()) {
        input.value = &source.fixed;
      } else if (source.is_loop()) {
        const bool in_row = source.period < batch.columns_;
        input.bounds = {0, static_cast<Word>(source.extent - 1)};
        input.period = static_cast<Word>(in_row ? source.period : source.period / batch.columns_);
        input.counter = static_cast<std::uint32_t>(counters_ + (in_row ? 0 : 1));
      } else {
        input.varies = machine::with_column;
        if (source.column->type() == Type::boolean) input.bounds = {0, 1};
      }
      inputs_.push_back(input);
    }
    inputs_.push_back({{}, {0, static_cast<Word>(batch.columns_ - 1)}, machine::with_column});
    inputs_.push_back({{}, {0, static_cast<Word>(batch.rows_ - 1)}, machine::with_row});
  }

  /// Cuts the points into rectangles: the rest of a row, or some whole rows.
  void run(std::size_t begin, std::size_t end) {
    const std::size_t columns = batch_.columns_;
    while (begin < end) {
      const std::size_t column = begin % columns;
      const std::size_t width = std::min(columns - column, end - begin);
      const std::size_t rows = width < columns ? 1 : std::min((end - begin) / columns, block_lanes);
      if (!run_rectangle(begin / columns, rows, column, column + width)) {
        return batch_.run_point_by_point(begin, end);
      }
      if (error_) std::rethrow_exception(error_);
      begin += rows * width;
    }
  }

 private:
  /// False if the code does not suit lanes.
  bool run_rectangle(std::size_t row, std::size_t rows, std::size_t first, std::size_t last) {
    const std::size_t tile_rows = std::max<std::size_t>(block_lanes / (last - first), 1);
    // A single row streams through memory, which overlaps better with shorter bursts of work.
    const std::size_t widest = batch_.rows_ == 1 ? block_lanes / 2 : block_lanes;
    for (std::size_t column = first; column < last; column += widest) {
      const std::size_t width = std::min(last - column, widest);
      const std::size_t start = row * batch_.columns_ + column;
      if (start > error_point_) break;
      const Plan::Tile largest{std::min(tile_rows, rows), width};
      if (!prepare_columns(column, largest)) return false;
      if (column == first) plan_->run_rows(counters_ + 1, row, rows);
      for (std::size_t i = 0; i < rows; i += tile_rows) {
        run_tile(i, {std::min(tile_rows, rows - i), width}, start + i * batch_.columns_);
      }
    }
    return true;
  }

  bool prepare_columns(std::size_t column, Plan::Tile tile) {
    if (plan_ != nullptr && batch_.rows_ == 1) expect(column + tile.width, tile.width);
    while (plan_ == nullptr || !load(column, tile.width)) {
      widen(column, column + tile.width);
      try {
        plan_ = std::make_unique<Plan>(batch_.roots_, inputs_, batch_.columns_);
      } catch (const Error& error) {
        if (error.code() != Errc::limit) throw;
        return false;
      }
    }
    plan_->run_columns(counters_, column, tile);
    return true;
  }

  void expect(std::size_t point, std::size_t count) {
    if (point + count > batch_.first_ + batch_.size()) return;
    const auto expect_words = [&](const auto& array, std::size_t first) {
      if (array.type() == Type::boolean) return;
      plan_->expect(static_cast<const Word*>(array.data()) + first, count * sizeof(Word));
    };
    for (const Source& source : batch_.sources_) {
      if (source.column != nullptr) expect_words(*source.column, point);
    }
    for (const OutputColumn& result : batch_.results_) expect_words(result, point - batch_.first_);
  }

  /// False if an array has left the bounds that the plan was made for.
  bool load(std::size_t first, std::size_t count) {
    for (std::size_t i = 0; i < counters_; ++i) {
      const InputColumn* const array = batch_.sources_[i].column;
      if (array != nullptr && !plan_->load(i, *array, first, count)) return false;
    }
    return true;
  }

  /// Makes the bounds of the integer arrays hold their elements from `begin` to `end`.
  void widen(std::size_t begin, std::size_t end) {
    for (std::size_t i = 0; i < counters_; ++i) {
      const InputColumn* const array = batch_.sources_[i].column;
      if (array == nullptr || array->type() != Type::integer) continue;
      const auto* const words = static_cast<const Word*>(array->data());
      const auto [lo, hi] = std::minmax_element(words + begin, words + end);
      Bounds& bounds = inputs_[i].bounds;
      bounds = roomy(plan_ == nullptr ? Bounds{*lo, *hi}
                                      : Bounds{std::min(*lo, bounds.lo), std::max(*hi, bounds.hi)});
    }
  }

  void run_tile(std::size_t row, Plan::Tile tile, std::size_t start) {
    const machine::Failures& failures =
        plan_->run_tile(row, tile, batch_.results_, start - batch_.first_);
    // Wide rows are not visited in order, so an error waits until no earlier one can be found.
    for (std::size_t i = 0; failures.any && i < tile.lanes() && start + i < error_point_; ++i) {
      try {
        if (failures.lanes[i] != 0) batch_.run_exactly(start + i);
      } catch (const Error&) {
        error_ = std::current_exception();
        error_point_ = start + i;
      }
    }
  }

  const Batch& batch_;
  /// The parameters, then the number of the column, then that of the row.
  std::vector<machine::Input> inputs_;
  std::size_t counters_;
  std::unique_ptr<Plan> plan_;
  std::exception_ptr error_;
  std::size_t error_point_ = SIZE_MAX;
};

void Batch::run_part(std::size_t begin, std::size_t end) const {
  if (end - begin < fewest_for_lanes || state_.backend == Backend::exact) {
    run_point_by_point(begin, end);
  } else {
    Part(*this).run(begin, end);
  }
}

}  // namespace

std::size_t count_points(const std::vector<Loop>& loops) {
  Integer points = 1;
  for (const Loop& loop : loops) {
    if (loop.extent < 0) {
      fail(Errc::invalid_argument, "the loop over ", loop.symbol.text(),
           " has the negative extent ", loop.extent);
    }
    points *= loop.extent;
  }
  if (!points.fits_int64()) fail(Errc::limit, "the loop nest has 2**63 points or more");
  return static_cast<std::size_t>(points.to_int64());
}

void Compiled::map(const std::vector<NamedColumn>& columns, const Point& fixed,
                   const std::vector<OutputColumn>& results, BatchOptions options) const {
  Batch batch(*state_, results, 0);
  batch.bind(columns, fixed);
  batch.run(options);
}

void Compiled::tabulate(const std::vector<Loop>& loops, const Point& fixed,
                        const std::vector<OutputColumn>& results, BatchOptions options) const {
  if (const std::size_t points = count_points(loops);
      !results.empty() && results[0].size() != points) {
    fail(Errc::invalid_argument, "the loop nest has ", points, " points, but result 0 has ",
         results[0].size(), " elements");
  }
  tabulate_from(0, loops, fixed, results, options);
}

void Compiled::tabulate_from(std::size_t first, const std::vector<Loop>& loops, const Point& fixed,
                             const std::vector<OutputColumn>& results, BatchOptions options) const {
  Batch batch(*state_, results, first);
  if (const std::size_t points = count_points(loops);
      first > points || batch.size() > points - first) {
    fail(Errc::invalid_argument, "the loop nest has ", points, " points, so there are not ",
         batch.size(), " from number ", first, " on");
  }
  batch.bind(loops, fixed);
  batch.run(options);
}

}  // namespace symwalk
