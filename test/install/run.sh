#!/usr/bin/env bash
# Builds the tarball of the last commit, installs it shared and static, and builds the README's
# program against each through pkg-config, CMake and Meson, and against the commit as a git wrap.
# Any arguments are flags for Clang, which compiles the whole library for the wrap.
set -euo pipefail
cd "$(dirname "$0")/../.."
root=$PWD
wrap_flags=$*
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

step() {
  echo "$1"
  "${@:2}" >"$work/log" 2>&1 &
  wait $! || { tail -n 50 "$work/log" && exit 1; }
}

unpack_tarball() {
  git clone "$root" "$work/clone"
  meson setup "$work/clone/build" "$work/clone"
  meson dist -C "$work/clone/build" --no-tests
  mkdir "$work/source"
  tar -xf "$work"/clone/build/meson-dist/*.tar.xz -C "$work/source" --strip-components=1
}

# The paths are those of ./dev test, so ccache has the objects of every file that is the same.
install_as() {
  cd "$work/source"
  meson setup "build-$1" --default-library="$1" --prefix="$work/$1" --libdir=lib
  ninja -C "build-$1" -j "$(nproc)"
  meson install -C "build-$1"
  [[ $("$work/$1/bin/symwalk" eval '-7 // 2') == -4 ]]
}

exports_only_the_api() {
  nm --dynamic --defined-only --demangle "$work/shared/lib/libsymwalk.so" >"$work/exports"
  grep -q 'symwalk::Analyzer::prove' "$work/exports"
  if grep -v 'symwalk::' "$work/exports"; then return 1; fi
  # Each exported function or class is named in an installed header.
  sed -E 's/^[0-9a-f]+ . ([a-z ]+ for )?//; s/[(<[].*//; s/::operator.*//; s/.*::~?//' \
    "$work/exports" | sort -u | while read -r name; do
    grep -rqw "$name" "$work/shared/include" || { echo "$name is exported" && return 1; }
  done
}

# A compiler that embeds the library chooses its own standard.
headers_suit_each_standard() {
  cd "$work/shared/include"
  local standard
  for standard in c++20 c++26; do
    find symwalk -name '*.hpp' -printf '#include <%p>\n' |
      g++ -std="$standard" -Wall -Wextra -Wpedantic -Werror -I. -x c++ -fsyntax-only -
  done
}

only_two_headers_include_ginac() {
  cd "$work/shared/include"
  find symwalk -name '*.hpp' ! -name ginac.hpp ! -name symwalk.hpp -printf '#include <%p>\n' |
    g++ -std=c++23 -I. -x c++ -M - >"$work/included"
  if grep -E 'include/(ginac|cln|hwy|xbyak)/' "$work/included"; then return 1; fi
}

with_pkg-config() {
  local flags
  read -ra flags < <(pkg-config --cflags --libs symwalk)
  mkdir build
  "$CXX" -std=c++23 -Wall -Wextra -Werror quickstart.cpp "${flags[@]}" -o build/quickstart
}

with_cmake() {
  cmake -B build -G Ninja -DCMAKE_PREFIX_PATH="$prefix"
  ninja -C build
}

with_meson() {
  meson setup build --buildtype=plain
  ninja -C build
}

with_wrap() {
  mkdir subprojects
  printf '%s\n' '[wrap-git]' "url = $work/clone" "revision = $(git -C "$root" rev-parse HEAD)" \
    '[provide]' 'dependency_names = symwalk' >subprojects/symwalk.wrap
  meson setup build --buildtype=plain --default-library=static --wrap-mode=forcefallback \
    -Dcpp_args="$wrap_flags"
  ninja -C build -j "$(nproc)"
}

# consume TOOL COMPILER INSTALLATION
consume() {
  local prefix=$work/$3
  export CXX=$2 PKG_CONFIG_PATH=$prefix/lib/pkgconfig LD_LIBRARY_PATH=$prefix/lib
  cd "$(mktemp -d -p "$work")"
  cp "$root"/test/install/{CMakeLists.txt,meson.build} "$work/source/examples/quickstart.cpp" .
  "with_$1"
  build/quickstart | diff "$work/source/examples/quickstart.txt" -
}

step "meson dist" unpack_tarball
for kind in shared static; do
  step "install $kind" install_as "$kind"
done
step "only the API is exported" exports_only_the_api
step "only ginac.hpp and symwalk.hpp include GiNaC" only_two_headers_include_ginac
step "the headers suit C++20 and C++26" headers_suit_each_standard
# Each tool meets each kind of library and each compiler.
for way in "pkg-config g++ shared" "pkg-config clang++-22 static" "cmake clang++-22 shared" \
  "cmake g++ static" "meson g++ shared" "meson clang++-22 static" "wrap clang++-22 nothing"; do
  read -ra words <<<"$way"
  step "$way" consume "${words[@]}"
done
echo "test-install: passed"
