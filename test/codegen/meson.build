suites += {
  'codegen': {
    'sources': files(
      'bounds_test.cpp',
      'compile_test.cpp',
      'differential_test.cpp',
      'docs_test.cpp',
      'foreign.cpp',
      'print_test.cpp',
      'resources_test.cpp',
    ),
    'dependencies': highway_dep,
    'cpp_args': '-DSYMWALK_HAS_JIT=@0@'.format(has_jit),
  },
}
