codegen_bench = {
  'sources': files(
    '../../codegen/foreign.cpp',
    'batches.cpp',
    'calls.cpp',
    'main.cpp',
    'native.cpp',
    'workload.cpp',
  ),
  'dependencies': [json_dep, dependency('CLI11', include_type: 'system'), dependency('dl')],
}
if peers != ''
  # Searched last, so that the environment's other headers never stand in for the system's.
  exprtk_peer = static_library(
    'exprtk_peer',
    'exprtk_peer.cpp',
    cpp_args: ['-idirafter', peers / 'include'],
  )
  codegen_bench += {
    'sources': codegen_bench['sources'] + files('peers.cpp'),
    'cpp_args': '-DSYMWALK_PEER_PYTHON="@0@"'.format(peer_python),
    'dependencies': [codegen_bench['dependencies'], declare_dependency(link_with: exprtk_peer)],
  }
endif
benchmarks += {'codegen': codegen_bench}
