cli11_dep = dependency('CLI11', include_type: 'system', required: get_option('tools'))
simdjson_dep = dependency('simdjson', include_type: 'system', required: get_option('tools'))
json_dep = dependency('nlohmann_json', include_type: 'system', required: get_option('tools'))
has_tools = cli11_dep.found() and simdjson_dep.found() and json_dep.found()
if not has_tools
  warning('the symwalk command is left out: it needs CLI11, simdjson and nlohmann_json')
  subdir_done()
endif

# Apart from the command, so that fuzz targets and benchmarks can read queries too.
batch_dep = declare_dependency(
  link_with: static_library(
    'symwalk_batch',
    'batch/answer.cpp',
    'batch/batch.cpp',
    'batch/guards.cpp',
    'batch/json.cpp',
    'batch/operations.cpp',
    'batch/query.cpp',
    'givens.cpp',
    dependencies: [symwalk_dep, simdjson_dep, json_dep],
  ),
  include_directories: include_directories('.'),
  dependencies: symwalk_dep,
)

# Relative, so that the command finds the library under any prefix, and after a move.
library_path = '$ORIGIN'
foreach part : get_option('bindir').split('/')
  library_path = library_path / '..'
endforeach

symwalk_command = executable(
  'symwalk',
  'commands/batch.cpp',
  'commands/explain.cpp',
  'commands/given_options.cpp',
  'commands/guards.cpp',
  'commands/questions.cpp',
  'commands/table.cpp',
  'main.cpp',
  cpp_args: '-DSYMWALK_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [batch_dep, cli11_dep],
  install_rpath: library_path / get_option('libdir'),
  install: true,
)
