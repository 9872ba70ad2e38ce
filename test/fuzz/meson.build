executable('campaign', 'campaign.cpp', dependencies: support_dep, build_by_default: false)

# These link only under Clang; `./dev fuzz` builds them.
fuzzers = {'guard_log': symwalk_dep, 'parser': symwalk_dep, 'query': support_dep}
if has_tools
  fuzzers += {'batch': batch_dep}
endif
foreach name, subject : fuzzers
  executable(
    name + '_fuzzer',
    name + '_fuzzer.cpp',
    dependencies: subject,
    link_args: '-fsanitize=fuzzer',
    build_by_default: false,
  )
endforeach
