foreach folder : layer_folders
  install_subdir('..' / folder / 'include' / 'symwalk', install_dir: get_option('includedir'))
endforeach

import('pkgconfig').generate(
  libsymwalk,
  description: 'Evaluates, bounds, proves, simplifies and prints index expressions',
  requires: ['ginac', 'cln'],
)

package_dir = get_option('libdir') / 'cmake' / 'symwalk'
package = {
  'version': meson.project_version(),
  'package_dir': get_option('prefix') / package_dir,
  'include_dir': get_option('prefix') / get_option('includedir'),
  'library_type': is_static ? 'STATIC' : 'SHARED',
  'modules': is_static ? 'ginac cln libhwy' : 'ginac cln',
}
foreach name : ['symwalkConfig.cmake', 'symwalkConfigVersion.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: package,
    install_dir: package_dir,
  )
endforeach
