project(
  'symwalk',
  'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: ['cpp_std=c++20', 'warning_level=3', 'optimization=2', 'debug=false'],
)

cpp = meson.get_compiler('cpp')
ginac_dep = dependency('ginac', include_type: 'system')
cln_dep = dependency('cln', include_type: 'system')
threads_dep = dependency('threads')

# Floats are computed in the order written, so a product and a sum must not fuse.
add_project_arguments(
  cpp.get_supported_arguments('-ffp-contract=off', '-fno-semantic-interposition'),
  language: 'cpp',
)

# Each layer sees only its own headers and those below it.
subdir('lib')
subdir('handlers')

libsymwalk = library(
  'symwalk',
  link_whole: [lib_layer, handlers_layer],
  # GiNaC keeps pointers to our node classes for as long as the process lives.
  link_args: cpp.get_supported_link_arguments('-Wl,-z,nodelete'),
  dependencies: [ginac_dep, cln_dep, threads_dep],
  version: meson.project_version(),
  install: true,
)

symwalk_dep = declare_dependency(
  link_with: libsymwalk,
  include_directories: [lib_include, handlers_include],
  dependencies: [ginac_dep, cln_dep, threads_dep],
)

meson.override_dependency('symwalk', symwalk_dep)

if get_option('tests')
  subdir('test')
endif
if get_option('benchmarks')
  subdir('test/bench')
endif
