catch2_dep = declare_dependency(
  dependencies: dependency('catch2', include_type: 'system'),
  # Clang 22 objects to the __COUNTER__ in Catch2's macros.
  compile_args: cpp.get_supported_arguments('-Wno-c2y-extensions'),
)

# The reference is built without symwalk's headers, so that it cannot share code with its subject.
reference_lib = static_library(
  'reference',
  'support/generator.cpp',
  'support/reference.cpp',
  'support/reference_parser.cpp',
  dependencies: cln_dep,
  override_options: ['optimization=1'],
)
bridge_lib = static_library(
  'bridge',
  'support/bridge.cpp',
  'support/faults.cpp',
  'support/reasoning_faults.cpp',
  dependencies: symwalk_dep,
  override_options: ['optimization=1'],
)
# For programs that need the reference and the generator, but not Catch2.
support_dep = declare_dependency(
  link_with: [bridge_lib, reference_lib],
  include_directories: include_directories('.'),
  dependencies: symwalk_dep,
)

# Test code is compiled far more often than it is run for long, so it is not optimised.
quick_compile = ['optimization=0']
catch_main = static_library(
  'catch_main',
  'support/main.cpp',
  dependencies: [catch2_dep, symwalk_dep],
  override_options: quick_compile,
)

# Each folder adds `suites += {'NAME': {'sources': files(...)}}`, which becomes test/test_NAME.
# Optional keys: 'dependencies', 'cpp_args', and for the run 'env' and 'depends'.
suites = {}
subdir('analyzer')
subdir('fuzz')
subdir('cli')
subdir('codegen')
subdir('docs')
subdir('handlers')
subdir('lib')
subdir('shapes')
subdir('scale')

foreach name, suite : suites
  test(
    name,
    executable(
      'test_' + name,
      suite['sources'],
      cpp_args: suite.get('cpp_args', []),
      link_with: catch_main,
      dependencies: [support_dep, catch2_dep, suite.get('dependencies', [])],
      override_options: quick_compile,
    ),
    env: suite.get('env', {}),
    depends: suite.get('depends', []),
    timeout: 600,
    # The long suites go first, so that the short tests fill the gaps.
    priority: 1,
  )
endforeach
