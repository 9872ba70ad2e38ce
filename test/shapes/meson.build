suites += {
  'shapes': {
    'sources': files(
      '../codegen/foreign.cpp',
      'env_test.cpp',
      'guard_set_test.cpp',
      'programs_test.cpp',
      'shape_test.cpp',
      'values_test.cpp',
    ),
  },
}
