#include <algorithm>
#include <exception>

#include "env/trace.hpp"
#include "symwalk/shape_registry.hpp"

// One run of a shape function follows one path, and a size that is constant on that path may differ
// on another. So each branch that a run takes is also taken the other way, at sizes that the
// Analyzer finds, until every path has been seen. A path that throws is one of invalid operands,
// as the upper bounds themselves may be.

namespace symwalk {
namespace {

constexpr std::size_t most_paths = 64;

/// What the paths so far say of one result dimension.
struct Dimension {
  std::optional<std::int64_t> size;
  bool varies = false;
};

class PathSearch {
 public:
  /// With `unknown_varies`, all dimensions of an input without a mask are taken to be symbolic.
  PathSearch(const ShapeFunction& function, const ShapeOp& op, const std::vector<Shape>& inputs,
             const std::vector<Shape>& results, bool unknown_varies)
      : function_(function), op_(op), inputs_(inputs), unknown_varies_(unknown_varies) {
    for (const Shape& result : results) dimensions_.emplace_back(result.sizes().size());
  }

  /// A mask for each result; all are absent if some path could not be followed.
  std::vector<Shape::Mask> masks() {
    for (std::size_t paths = 0; !pending_.empty() && complete_; ++paths) {
      const Path path = std::move(pending_.back());
      pending_.pop_back();
      follow(path);
      if (paths == most_paths) complete_ = false;
    }
    std::vector<Shape::Mask> masks(dimensions_.size());
    if (!complete_) return masks;
    if (!valid_) std::rethrow_exception(first_error_);
    for (std::size_t i = 0; i < masks.size(); ++i) {
      std::vector<bool>& mask = masks[i].emplace();
      for (const Dimension& dimension : dimensions_[i]) mask.push_back(dimension.varies);
    }
    return masks;
  }

 private:
  struct Path {
    /// The sizes that are left to this path and to those that turn off it.
    std::vector<Expr> region{};
    /// A point of the region, by source. A dimension that is not listed is at its bound.
    Point hints{};
  };

  std::vector<Sizes> symbolic_inputs(ShapeEnv& env, const Point& hints) const {
    std::vector<Sizes> all;
    for (const Shape& input : inputs_) {
      const std::vector<bool> mask =
          input.symbolic_dims().value_or(std::vector(input.sizes().size(), unknown_varies_));
      Sizes& sizes = all.emplace_back(input.sizes().begin(), input.sizes().end());
      for (std::size_t i = 0; i < sizes.size(); ++i) {
        if (!mask[i]) continue;
        const std::string source = concat("input", all.size() - 1, ".size(", i, ')');
        const std::int64_t bound = input.sizes()[i];
        const Scalar* hint = hints.find(source);
        sizes[i] = env.create_symbol(source, hint != nullptr ? hint->integer().to_int64() : bound,
                                     Range(0, bound));
      }
    }
    return all;
  }

  void follow(const Path& path) {
    const auto trace = std::make_shared<detail::Trace>(ShapeEnvOptions{});
    ShapeEnv env(trace);
    std::optional<std::vector<Sizes>> results;
    try {
      results = function_(op_, symbolic_inputs(env, path.hints));
    } catch (const Error&) {
      if (!first_error_) first_error_ = std::current_exception();
    }
    if (results) note(*results, env);
    turn_branches(*trace, path.region);
  }

  void note(const std::vector<Sizes>& results, ShapeEnv& env) {
    valid_ = true;
    if (results.size() != dimensions_.size()) {
      fail(Errc::invalid_argument, op_.name, " has ", results.size(), " result(s), but ",
           dimensions_.size(), " shape(s) were given for them");
    }
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (results[i].size() != dimensions_[i].size()) {
        fail(Errc::invalid_argument, "result ", i, " of ", op_.name, " has rank ",
             results[i].size(), ", but the shape given for it has rank ", dimensions_[i].size());
      }
      for (std::size_t j = 0; j < results[i].size(); ++j) {
        const SymInt& result = results[i][j];
        const std::optional<std::int64_t> size = result.hint();
        const bool fixed = size && env.statically_known_true(result == *size);
        Dimension& dimension = dimensions_[i][j];
        dimension.varies = dimension.varies || !fixed || dimension.size.value_or(*size) != *size;
        dimension.size = size;
      }
    }
  }

  void turn_branches(const detail::Trace& trace, std::vector<Expr> region) {
    if (trace.guards().empty()) return;
    Analyzer analyzer(program_);
    for (const Expr symbol : trace.symbols().declare_in(program_)) {
      analyzer.bound(symbol, trace.symbols()[symbol].range);
    }
    for (const Expr condition : region) analyzer.assume(condition);
    for (const detail::Trace::Premise& premise : trace.premises()) {
      const Expr taken = program_.import(premise.guard.expr);
      if (premise.cause == detail::Trace::Premise::Cause::branch && !analyzer.holds(taken)) {
        const std::optional<Point> other = analyzer.counterexample(taken);
        if (!other) {
          complete_ = false;
          return;
        }
        Path& next = pending_.emplace_back(Path{region});
        next.region.push_back(has_value(taken, false));
        for (const ShapeSymbol& symbol : trace.symbols().all()) {
          if (const Scalar* value = other->find(symbol.name)) next.hints.set(symbol.source, *value);
        }
      }
      analyzer.assume(taken);
      region.push_back(taken);
    }
  }

  const ShapeFunction& function_;
  const ShapeOp& op_;
  const std::vector<Shape>& inputs_;
  bool unknown_varies_;
  Program program_;
  std::vector<std::vector<Dimension>> dimensions_;
  std::vector<Path> pending_{Path{}};
  std::exception_ptr first_error_;
  bool valid_ = false;
  bool complete_ = true;
};

}  // namespace

void apply_symbolic_shapes(const ShapeOp& op, const std::vector<Shape>& inputs,
                           std::vector<Shape>& results, const ShapeRegistry& registry) {
  if (!registry.inference()) return;
  std::vector<Shape::Mask> masks(results.size());
  if (const ShapeFunction* function = registry.find(op.name)) {
    masks = PathSearch(*function, op, inputs, results, true).masks();
    // An absent mask matters to a result only if its two extremes give different answers.
    if (!std::ranges::all_of(inputs,
                             [](const Shape& in) { return in.symbolic_dims().has_value(); })) {
      const auto least = PathSearch(*function, op, inputs, results, false).masks();
      for (std::size_t i = 0; i < masks.size(); ++i) {
        if (masks[i] != least[i]) masks[i].reset();
      }
    }
  }
  for (std::size_t i = 0; i < results.size(); ++i) {
    results[i] = results[i].with_symbolic_dims(std::move(masks[i]));
  }
}

}  // namespace symwalk
