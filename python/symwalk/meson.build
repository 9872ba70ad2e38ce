python.extension_module(
  '_core',
  python_sources,
  kwargs: python_settings,
  # The library is linked in and hidden, so that a wheel needs no libsymwalk.
  link_with: layers,
  link_args: cpp.get_supported_link_arguments('-Wl,--exclude-libs,ALL'),
  gnu_symbol_visibility: 'inlineshidden',
  # Most of each file's compile time is pybind11's, which one unit pays once.
  override_options: ['unity=on', 'unity_size=16'],
  install: true,
  subdir: 'symwalk',
)

package_files = [
  '__init__.py',
  '_core.pyi',
  'errors.py',
  'handlers.py',
  'ops.pyi',
  'py.typed',
  'records.py',
  'sympy.py',
]
python.install_sources(package_files, subdir: 'symwalk')
foreach file : package_files
  configure_file(input: file, output: file, copy: true)
endforeach
subdir('torch')
