if not has_tools
  subdir_done()
endif

foreach name : ['batch', 'commands', 'guards', 'limits', 'table']
  test(
    'cli_' + name,
    find_program('python3'),
    args: ['-B', files('test_' + name + '.py')],
    env: {'SYMWALK': symwalk_command.full_path()},
    depends: symwalk_command,
    timeout: 600,
  )
endforeach
