handlers_include = include_directories('include')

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
  ),
  include_directories: [lib_include, handlers_include, include_directories('.')],
  dependencies: [ginac_dep, cln_dep],
  gnu_symbol_visibility: 'inlineshidden',
  pic: true,
)
