suites += {
  'lib': {
    'sources': files(
      'ginac_test.cpp',
      'integer_test.cpp',
      'program_test.cpp',
      'text_test.cpp',
      'walker_test.cpp',
    ),
  },
}
