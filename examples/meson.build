python3 = find_program('python3')
expect_output = files('../test/docs/expect_output.py')

# Each example prints what its .txt file holds.
examples = {}
foreach name : ['graphviz', 'latency', 'quickstart', 'shape_cache', 'toy_ir', 'user_op']
  examples += {
    name: executable(name, name + '.cpp', dependencies: symwalk_dep, override_options: quick_compile),
  }
endforeach

generate_c = executable(
  'generate_c',
  'generate_c.cpp',
  dependencies: symwalk_dep,
  override_options: quick_compile,
)
# The generated C is C++ as well, so this needs no second compiler.
generated = custom_target(output: 'generated.cpp', command: generate_c, capture: true)
examples += {'generated': executable('generated', generated)}

foreach name, example : examples
  test('example_' + name, python3, args: [expect_output, files(name + '.txt'), example])
endforeach
