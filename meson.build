project(
  'symwalk',
  'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: ['warning_level=3', 'optimization=2', 'debug=false'],
)

cpp = meson.get_compiler('cpp')
if cpp.get_id() == 'gcc' and cpp.version().version_compare('<16')
  error('symwalk needs GCC 16 or later, and this is @0@; set CXX'.format(cpp.version()))
endif
# Debian's Meson 1.0 has no cpp_std for it, and this also overrides a parent project's standard.
add_project_arguments('--std=c++23', language: 'cpp')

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
subdir('shapes')

layers = [lib_layer, handlers_layer, shapes_layer]
layer_folders = ['lib', 'handlers', 'shapes']

public_includes = []
foreach folder : layer_folders
  public_includes += include_directories(folder / 'include')
endforeach

if get_option('python') != ''
  subdir('python')
  if get_option('wheel')
    subdir_done()
  endif
endif

exports = meson.current_source_dir() / 'packaging' / 'exports.map'
is_static = get_option('default_library') == 'static'
libsymwalk = library(
  'symwalk',
  link_whole: layers,
  link_args: cpp.get_supported_link_arguments(
    # GiNaC keeps pointers to our node classes for as long as the process lives.
    '-Wl,-z,nodelete',
    # Calls within the library are direct.
    '-Wl,-Bsymbolic-functions',
    '-Wl,--version-script=' + exports,
  ),
  link_depends: exports,
  dependencies: [ginac_dep, cln_dep, highway_dep, threads_dep],
  version: meson.project_version(),
  # A parent project's installed programs need the shared library, and nothing else of ours.
  install: not (meson.is_subproject() and is_static),
)

symwalk_dep = declare_dependency(
  link_with: libsymwalk,
  include_directories: public_includes,
  dependencies: [ginac_dep, cln_dep, threads_dep],
)
meson.override_dependency('symwalk', symwalk_dep)

if meson.is_subproject()
  subdir_done()
endif

subdir('packaging')
subdir('tools')
if get_option('tests')
  subdir('test')
  subdir('examples')
endif
if get_option('benchmarks')
  subdir('test/bench')
endif
