# The promise is a stack of 512 KB. Instrumented or unoptimised code has much larger frames.
plain_frames = get_option('b_sanitize') == 'none' and get_option('optimization') in ['2', '3']

suites += {
  'scale': {
    'sources': files('limits_test.cpp', 'threads_test.cpp'),
    'cpp_args': '-DSTACK_KILOBYTES=@0@'.format(plain_frames ? 512 : 16384),
  },
}
