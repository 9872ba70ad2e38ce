width_native = executable(
  'bench_width',
  'native.cpp',
  dependencies: [batch_dep, benchmark_dep, cli11_dep, json_dep],
)

# Without the Python package, its column is left out.
has_package = get_option('python') != ''
benchmark(
  'width',
  has_package ? python : find_program('python3'),
  args: ['-B', files('width.py'), width_native.full_path(), symwalk_command.full_path()],
  depends: [width_native, symwalk_command],
  env: has_package ? {'PYTHONPATH': python_path} : {},
  timeout: 0,
)
