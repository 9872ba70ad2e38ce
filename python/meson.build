python = import('python').find_installation(get_option('python'), pure: false)
# The interpreter's own pybind11, since the system's may be too old for it.
pybind11_include = run_command(
  python,
  ['-c', 'import pybind11; print(pybind11.get_include())'],
  check: true,
).stdout().strip()

python_sources = files(
  'src/analyzer.cpp',
  'src/compiled.cpp',
  'src/expr.cpp',
  'src/interp.cpp',
  'src/module.cpp',
  'src/printers.cpp',
  'src/shapes.cpp',
  'src/sympy.cpp',
  'src/values.cpp',
)
python_settings = {
  'cpp_args': [
    '-isystem' + pybind11_include,
    '-DSYMWALK_VERSION="@0@"'.format(meson.project_version()),
  ],
  'include_directories': [public_includes, include_directories('../lib/src')],
  'dependencies': [python.dependency().as_system(), ginac_dep, cln_dep, highway_dep, threads_dep],
}
# This gives clang-tidy a command for each file.
static_library('python_files', python_sources, kwargs: python_settings, build_by_default: false)

# The build folder holds a whole package, so that PYTHONPATH=build/python runs it.
python_path = meson.current_build_dir()
subdir('symwalk')
