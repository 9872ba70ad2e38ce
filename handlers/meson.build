handlers_include = include_directories('include')

highway_dep = dependency('libhwy', include_type: 'system')
jit = get_option('jit').require(
  host_machine.cpu_family() == 'x86_64',
  error_message: 'the JIT emits x86-64 code',
)
has_jit = cpp.has_header('xbyak/xbyak.h', required: jit)

# From expression to machine: one lowering, and its back ends.
codegen_sources = files(
  'compile/batch.cpp',
  'compile/compile.cpp',
  'compile/flatten.cpp',
  has_jit ? 'compile/jit.cpp' : 'compile/no_jit.cpp',
  'compile/plan.cpp',
  'compile/scalar_kernels.cpp',
  'compile/slots.cpp',
  'compile/tiling.cpp',
  'compile/vector_kernels.cpp',
  'compile/vm.cpp',
  'machine/arithmetic.cpp',
  'machine/builder.cpp',
  'machine/choices.cpp',
  'machine/code.cpp',
  'machine/division.cpp',
  'machine/floats.cpp',
  'machine/lower.cpp',
  'machine/lower_choices.cpp',
  'machine/semantics.cpp',
  'machine/sharing.cpp',
  'machine/signature.cpp',
  'machine/width.cpp',
  'print/c_expressions.cpp',
  'print/c_helpers.cpp',
  'print/c_statements.cpp',
  'print/names.cpp',
  'print/print_c.cpp',
  'print/print_python.cpp',
)

handlers_layer = static_library(
  'symwalk_handlers',
  files(
    'algebra/analyzer.cpp',
    'eval/evaluate.cpp',
    'range/bit_ranges.cpp',
    'range/congruence.cpp',
    'range/float_ranges.cpp',
    'range/int_ranges.cpp',
    'range/narrowing.cpp',
    'range/range.cpp',
    'range/range_walk.cpp',
    'range/transfer.cpp',
    'smt/smt.cpp',
  ),
  codegen_sources,
  include_directories: [lib_include, handlers_include, include_directories('.')],
  dependencies: [ginac_dep, cln_dep, highway_dep, threads_dep],
  gnu_symbol_visibility: 'inlineshidden',
  pic: true,
)
