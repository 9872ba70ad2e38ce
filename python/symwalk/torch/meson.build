package_files = [
  '__init__.py',
  'bounds.py',
  'checking.py',
  'decisions.py',
  'dialects.py',
  'frames.py',
  'handlers.py',
  'hook.py',
  'indexing.py',
  'mirror.py',
  'patches.py',
  'premises.py',
  'ranges.py',
  'report.py',
  'shortcuts.py',
  'sizes.py',
]
python.install_sources(package_files, subdir: 'symwalk/torch')
foreach file : package_files
  configure_file(input: file, output: file, copy: true)
endforeach
