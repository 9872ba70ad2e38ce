suites += {'doc_snippets': {'sources': files('snippets.cpp')}}

if not has_tools
  subdir_done()
endif

# For the whole programs in the docs.
flags = ['-std=c++23', '-Wall', '-Wextra', '-Werror', '-Wl,-rpath,' + meson.project_build_root()]
flags += [libsymwalk.full_path(), '-lginac', '-lcln', '-lhwy']
foreach folder : layer_folders
  flags += '-I' + meson.project_source_root() / folder / 'include'
endforeach
if get_option('b_sanitize') != 'none'
  flags += '-fsanitize=' + get_option('b_sanitize')
endif

test(
  'docs',
  find_program('python3'),
  args: files('test_docs.py'),
  env: {
    'SYMWALK': symwalk_command.full_path(),
    'COMPILER': ' '.join(cpp.cmd_array()),
    'FLAGS': '"' + '" "'.join(flags) + '"',
  },
  depends: symwalk_command,
  timeout: 600,
)
