halide_dep = cpp.find_library('Halide14', has_headers: 'halide14/Halide.h')

benchmarks += {
  'analysis': {
    'sources': files('halide_peer.cpp', 'main.cpp', 'ours.cpp'),
    'dependencies': [batch_dep, cli11_dep, halide_dep],
  },
  'growth': {'sources': files('growth.cpp')},
  'threads': {'sources': files('threads.cpp'), 'dependencies': batch_dep},
}
