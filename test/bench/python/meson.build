# These run in the peers' environment, which has PyTorch.
if get_option('python') == '' or peers == ''
  subdir_done()
endif

foreach name, script : {'python': 'calls.py', 'torch': 'compile_times.py'}
  benchmark(
    name,
    python,
    args: ['-B', files(script)],
    env: {'PYTHONPATH': python_path + ':' + meson.project_source_root() / 'python/tests/pytorch'},
    timeout: 0,
  )
endforeach
