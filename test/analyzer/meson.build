suites += {
  'analyzer': {
    'sources': files('analyzer_test.cpp', 'families_test.cpp', 'laws_test.cpp', 'smt_test.cpp'),
    'dependencies': [
      dependency('z3', include_type: 'system'),
      json_dep,
    ],
    'cpp_args': '-DCASES_FOLDER="@0@"'.format(meson.current_source_dir() / 'cases'),
  },
}
