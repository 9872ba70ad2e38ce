benchmark_dep = dependency('benchmark', include_type: 'system')
assert(has_tools, 'the benchmarks need what the symwalk command needs')

# The conda environment with the peers that Debian lacks. Without it, they are left out.
peers = get_option('peers')
peer_python = peers == '' ? '' : peers / 'bin' / 'python'

harness_dep = declare_dependency(
  link_with: static_library(
    'bench_harness',
    'harness.cpp',
    cpp_args: [
      '-DSYMWALK_PEER_PYTHON="@0@"'.format(peer_python),
      '-DSYMWALK_BENCH_ROOT="@0@"'.format(meson.current_source_dir()),
    ],
    dependencies: [benchmark_dep, json_dep, symwalk_dep],
  ),
  include_directories: include_directories('.', '..'),
  dependencies: [benchmark_dep, symwalk_dep],
)

# A benchmark is a program whose last line of output is a JSON object of its ratios; run.py merges
# them. Each folder adds `benchmarks += {'NAME': {'sources': files(...)}}`, with the optional keys
# 'dependencies', 'cpp_args' and 'args'.
benchmarks = {}
subdir('analysis')
subdir('codegen')
subdir('shapes')
subdir('python')
subdir('width')

foreach name, entry : benchmarks
  benchmark(
    name,
    executable(
      'bench_' + name,
      entry['sources'],
      cpp_args: entry.get('cpp_args', []),
      dependencies: [harness_dep, entry.get('dependencies', [])],
    ),
    args: entry.get('args', []),
    timeout: 0,
  )
endforeach
